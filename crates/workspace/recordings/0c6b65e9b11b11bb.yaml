apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: n6
  namespace: flux-system
spec:
  path: d7
  sourceRef:
    kind: GitRepository
    name: flux-system
