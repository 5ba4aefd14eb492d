apiVersion: v1
data:
  api: web
kind: ConfigMap
metadata:
  name: sizes
  namespace: flux-system
---
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: api
  namespace: dev
spec:
  contract:
    appTipe: web
    containerPort: 80
    image: registry.example.com/shop:v1
    size: 1
    type: static
---
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: worker
  namespace: dev
spec:
  contract:
    containerPort: 80
    image: registry.example.com/shop:v1
    size: 2
    type: static
