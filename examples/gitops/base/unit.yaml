apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: api
  labels:
    environments.blanketops.dev/name: shop
spec:
  contract:
    type: static
    image: registry.example.com/example-org/shop:main
    containerPort: 80
    size: 1
