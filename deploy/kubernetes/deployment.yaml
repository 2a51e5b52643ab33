apiVersion: apps/v1
kind: Deployment
metadata:
  name: sensebridge
spec:
  # The autoscaler owns the number of replicas, and keeps at least two.
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: sensebridge}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sensebridge}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9201"
        prometheus.io/path: /_sensebridge/metrics
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: sensebridge}
      containers:
        - name: sensebridge
          image: sensebridge:0.1.0
          args: [serve, --config, /etc/sensebridge/sensebridge.toml]
          ports:
            - {name: http, containerPort: 9201}
          resources:
            requests: {cpu: "1", memory: 768Mi}
            limits: {memory: 1536Mi}
          startupProbe:
            httpGet: {path: /_sensebridge/health, port: http}
            periodSeconds: 2
            failureThreshold: 30
          readinessProbe:
            httpGet: {path: /_sensebridge/health, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /_sensebridge/health, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Keep serving until the Service has stopped sending new connections.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/sensebridge, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: sensebridge}}
        - {name: tmp, emptyDir: {}}
