apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: api
  namespace: later-wins
spec:
  contract:
    containerPort: 80
    image: registry.example.com/shop:${TAG}
    size: 1
    type: static
