apiVersion: networks.blanketops.dev/v1alpha1
kind: Route
metadata:
  name: <name>
spec:
  contract:
    host: <overlay host>
