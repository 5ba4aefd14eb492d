apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  annotations:
    sort: no such type
  labels:
    team: a b
  name: api_x
  namespace: Not_Valid
spec:
  contract:
    containerPort: 70000
    image: registry.example.com/shop:not a tag
    size: 1
    type: no such type
