# The Deployment runs the units. It is the platform's own kind, and not that of apps/v1.
apiVersion: environments.blanketops.dev/v1alpha1
kind: Deployment
metadata:
  name: <name>
  labels:
    environments.blanketops.dev/name: <name>
spec:
  contract:
    serviceUnits:
      - <name>
    runtime: kubernetes
    strategy: Rolling
