apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: n5
  namespace: flux-system
spec:
  path: d6
  sourceRef:
    kind: GitRepository
    name: flux-system
