apiVersion: environments.blanketops.dev/v1alpha1
kind: Environment
metadata:
  name: shop
  namespace: dev
spec:
  contract:
    applicationName: shop
    branch: main
    environmentType: development
    gitOwner: example-org
    version: v1
---
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: api
  namespace: dev
spec:
  contract:
    containerPort: 80
    image: registry.example.com/shop:v1
    size: 2
    type: static
