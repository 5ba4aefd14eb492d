apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: next
  namespace: flux-system
spec:
  ref:
    branch: next
  url: https://git.example.com/example-org/fleet.git
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: other
  namespace: flux-system
spec:
  url: https://git.example.com/others/fleet
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: own
  namespace: flux-system
spec:
  url: ssh://git@git.example.com/Example-Org/fleet
