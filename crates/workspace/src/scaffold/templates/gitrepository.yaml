# The GitRepository asks the git host to report each push.
apiVersion: sources.blanketops.dev/v1alpha1
kind: GitRepository
metadata:
  name: <repository resource>
  labels:
    environments.blanketops.dev/name: <name>
spec:
  contract:
    provider: <provider>
    hookUrl: https://hooks.example.com/  # where your platform takes webhooks
    repository:
      owner: <owner>
      name: <repository name>
    webhooks:
      - events: [push]
