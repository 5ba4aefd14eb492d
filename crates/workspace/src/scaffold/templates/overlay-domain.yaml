apiVersion: networks.blanketops.dev/v1alpha1
kind: Domain
metadata:
  name: <name>
spec:
  contract:
    host: <overlay host>
