apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: n3
  namespace: flux-system
spec:
  path: d4
  sourceRef:
    kind: GitRepository
    name: flux-system
