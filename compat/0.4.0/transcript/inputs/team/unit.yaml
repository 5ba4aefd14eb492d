apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: shop-api
  namespace: dev
  labels:
    environments.blanketops.dev/name: shop-main
spec:
  contract:
    type: static
    image: registry.example.com/example-org/shop:main
    containerPort: 80
    size: 0
    appType: web
    stackType: rust
