apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: n4
  namespace: flux-system
spec:
  path: d5
  sourceRef:
    kind: GitRepository
    name: flux-system
