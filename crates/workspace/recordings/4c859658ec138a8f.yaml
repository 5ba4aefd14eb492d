apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: n7
  namespace: flux-system
spec:
  path: d8
  sourceRef:
    kind: GitRepository
    name: flux-system
