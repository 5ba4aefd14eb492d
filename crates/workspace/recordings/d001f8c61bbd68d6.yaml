apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: named
spec:
  contract:
    containerPort: 80
    image: own.example.com/own:own
    size: -1
    type: static
