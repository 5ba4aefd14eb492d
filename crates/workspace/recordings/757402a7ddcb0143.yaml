apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: n10
  namespace: flux-system
spec:
  path: d11
  sourceRef:
    kind: GitRepository
    name: flux-system
