apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: n2
  namespace: flux-system
spec:
  path: d3
  sourceRef:
    kind: GitRepository
    name: flux-system
