# The Route sends the requests for a host to a unit.
apiVersion: networks.blanketops.dev/v1alpha1
kind: Route
metadata:
  name: <name>
  labels:
    environments.blanketops.dev/name: <name>
spec:
  contract:
    host: <host>
    path: /
    enabled: true
    tlsEnabled: true
    runtime: kubernetes-container
    serviceUnitRef:
      name: <name>
