apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: n9
  namespace: flux-system
spec:
  path: d10
  sourceRef:
    kind: GitRepository
    name: flux-system
