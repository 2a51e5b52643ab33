apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sensebridge
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sensebridge}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sensebridge
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: sensebridge}
