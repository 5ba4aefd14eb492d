apiVersion: v1
data:
  run: echo ${HOME}
kind: ConfigMap
metadata:
  name: script
  namespace: flux-system
---
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: api
  namespace: dev
spec:
  contract:
    appType: ${PORT}
    containerPort: 80
    image: registry.example.com/shop:v1
    size: 1
    type: static
