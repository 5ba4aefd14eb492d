apiVersion: environments.blanketops.dev/v1
kind: ServiceUnit
metadata:
  name: api
  namespace: dev
spec:
  contract:
    appType: web
    containerPort: 80
    image: registry.example.com/shop:v1
    size: 3
    type: static
