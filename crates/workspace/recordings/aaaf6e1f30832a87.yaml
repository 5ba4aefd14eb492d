apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: n0
  namespace: flux-system
spec:
  path: d1
  sourceRef:
    kind: GitRepository
    name: flux-system
