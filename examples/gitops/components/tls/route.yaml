apiVersion: networks.blanketops.dev/v1alpha1
kind: Route
metadata:
  name: web
spec:
  contract:
    tlsEnabled: true
