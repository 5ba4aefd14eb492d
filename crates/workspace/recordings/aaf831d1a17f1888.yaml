apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: ${P:=a}-again
  namespace: flux-system
spec:
  namePrefix: ${P:=a}-
  path: loop
  postBuild:
    substitute:
      P: ${P:=a}a
  sourceRef:
    kind: GitRepository
    name: flux-system
