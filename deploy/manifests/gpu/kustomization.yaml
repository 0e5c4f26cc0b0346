apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - reeve.yaml
images:
  # Set newName to the image that you pushed.
  - {name: reeve, newName: reeve}
