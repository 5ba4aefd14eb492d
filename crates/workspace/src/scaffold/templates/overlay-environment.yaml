apiVersion: environments.blanketops.dev/v1alpha1
kind: Environment
metadata:
  name: <name>
spec:
  contract:
    environmentType: <environment type>
