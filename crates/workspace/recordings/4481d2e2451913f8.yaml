apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: n1
  namespace: flux-system
spec:
  path: d2
  sourceRef:
    kind: GitRepository
    name: flux-system
