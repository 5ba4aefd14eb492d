# The Environment names the resources that make up one running copy of the application.
# The platform finds them by the label below, which each of them has too.
apiVersion: environments.blanketops.dev/v1alpha1
kind: Environment
metadata:
  name: <name>
  labels:
    environments.blanketops.dev/name: <name>
spec:
  contract:
    applicationName: <name>
    gitOwner: <owner>
    branch: main
    environmentType: development  # or staging, production or testing
    version: v0.1.0
<source members>    serviceUnits:
      - name: <name>
    deployment:
      name: <name>
    route:
      name: <name>
    domain:
      name: <name>
    contract:
      secretStore:
        # The store that holds the keys which `blanketops secrets` lists. Put your own here.
        provider: vault  # or aws, gcp or azure
        vault:
          address: https://vault.example.com
          path: secret
          role: <name>
