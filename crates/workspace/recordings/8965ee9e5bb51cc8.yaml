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
