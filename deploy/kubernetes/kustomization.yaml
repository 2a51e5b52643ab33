apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, scaling.yaml]
labels:
  - pairs: {app.kubernetes.io/name: sensebridge}
    includeSelectors: true
images:
  # Build deploy/Dockerfile, push the image, and put its name here.
  - {name: sensebridge, newName: registry.example.com/sensebridge, newTag: 0.1.0}
configMapGenerator:
  - {name: sensebridge, files: [sensebridge.toml]}
