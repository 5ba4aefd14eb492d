apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  path: ./overlays/prod
  targetNamespace: prod
  sourceRef:
    kind: GitRepository
    name: flux-system
  postBuild:
    substitute:
      SIZE: "3"
    substituteFrom:
      - kind: ConfigMap
        name: cluster
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster
  namespace: flux-system
data:
  DOMAIN: example.com
