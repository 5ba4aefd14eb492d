apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: new-api
  namespace: dev
spec:
  contract:
    containerPort: 80
    image: registry.example.com/new:v2
    size: 1
    type: static
