# The Domain gets the certificate for the Route's host.
apiVersion: networks.blanketops.dev/v1alpha1
kind: Domain
metadata:
  name: <name>
  labels:
    environments.blanketops.dev/name: <name>
spec:
  contract:
    host: <host>
    routeRef:
      name: <name>
    tlsStrategy: custom
