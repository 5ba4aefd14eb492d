apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: b
  namespace: flux-system
spec:
  path: b
  sourceRef:
    kind: GitRepository
    name: flux-system
