apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: n11
  namespace: flux-system
spec:
  path: d12
  sourceRef:
    kind: GitRepository
    name: flux-system
