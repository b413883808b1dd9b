apiVersion: apps/v1
kind: Deployment
metadata:
  name: latticetag-worker
spec:  # scaling.yaml sets the replicas
  selector:
    matchLabels: {app.kubernetes.io/name: latticetag, app.kubernetes.io/component: worker}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: latticetag, app.kubernetes.io/component: worker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8000"}
    spec:
      terminationGracePeriodSeconds: 30  # a worker gives up flushing after 20 s
      automountServiceAccountToken: false
      enableServiceLinks: false  # they would add LATTICETAG_* variables
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: latticetag, app.kubernetes.io/component: worker}
      containers:
        - name: worker
          image: latticetag
          command: [latticetag, worker]
          env:
            - {name: LATTICETAG_HTTP, value: "0.0.0.0:8000"}
          envFrom:
            - configMapRef: {name: latticetag-settings}
            - secretRef: {name: latticetag-access, optional: true}
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:  # no CPU limit, as throttling would delay labels and heartbeats
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: latticetag-worker
  labels: {app.kubernetes.io/name: latticetag, app.kubernetes.io/component: worker}
spec:
  clusterIP: None
  publishNotReadyAddresses: true  # a worker that is not ready must still be scraped
  selector: {app.kubernetes.io/name: latticetag, app.kubernetes.io/component: worker}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: latticetag-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: latticetag, app.kubernetes.io/component: worker}
