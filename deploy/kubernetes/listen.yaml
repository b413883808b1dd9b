apiVersion: apps/v1
kind: Deployment
metadata:
  name: latticetag-listen
spec:
  # Two pods with one list would send everything twice. For more feeds, copy this with another list.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: latticetag, app.kubernetes.io/component: listen}
  template:
    metadata:
      labels: {app.kubernetes.io/name: latticetag, app.kubernetes.io/component: listen}
    spec:
      terminationGracePeriodSeconds: 60  # what has been heard is still decoded and sent
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: listen
          image: latticetag
          command: [latticetag, listen, --channels, /etc/latticetag/feeds.txt]
          env:
            - {name: LATTICETAG_HEARTBEAT, value: /tmp/heartbeat}
          envFrom:
            - configMapRef: {name: latticetag-settings}
            - secretRef: {name: latticetag-access, optional: true}
          volumeMounts:
            - {name: feeds, mountPath: /etc/latticetag, readOnly: true}
          startupProbe:
            exec:
              command: [test, -e, /tmp/heartbeat]
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            exec:
              command: [sh, -c, 'test -n "$(find /tmp/heartbeat -mmin -5)"']
            periodSeconds: 30
            timeoutSeconds: 5
          resources:  # about five channels to a core
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      volumes:
        - name: feeds
          secret: {secretName: latticetag-feeds}
