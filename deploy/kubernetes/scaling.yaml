apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: latticetag-worker
spec:
  scaleTargetRef: {name: latticetag-worker}
  minReplicaCount: 2
  maxReplicaCount: 12  # one to a partition
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:  # every change is a rebalance, so change seldom
        scaleUp:
          stabilizationWindowSeconds: 60
        scaleDown:
          stabilizationWindowSeconds: 900
          policies:
            - {type: Pods, value: 1, periodSeconds: 300}
  triggers:
    # A broker with TLS or SASL also needs a KEDA TriggerAuthentication.
    - type: kafka
      metadata:
        bootstrapServers: kafka.kafka.svc:9092
        consumerGroup: latticetag
        topic: latticetag.lattices
        lagThreshold: "5000"
        offsetResetPolicy: earliest
    # Workers that only just keep up have no lag. This stops them being scaled down.
    - type: cpu
      metricType: Utilization
      metadata: {value: "70"}
