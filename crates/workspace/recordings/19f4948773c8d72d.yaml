apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: n8
  namespace: flux-system
spec:
  path: d9
  sourceRef:
    kind: GitRepository
    name: flux-system
