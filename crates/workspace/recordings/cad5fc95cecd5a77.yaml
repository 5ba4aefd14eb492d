apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: api
  namespace: dev
spec:
  contract:
    containerPort: 80
    image: registry.example.com/shop:v1
    size: 1
    type: static
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: a
  namespace: flux-system
spec:
  path: a
  sourceRef:
    kind: GitRepository
    name: flux-system
