apiVersion: v1
kind: Service
metadata:
  name: sensebridge
spec:
  selector: {app.kubernetes.io/name: sensebridge}
  ports:
    - {name: http, port: 9201, targetPort: http}
