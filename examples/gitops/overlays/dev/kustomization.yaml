namespace: dev
namePrefix: dev-
resources:
  - ../../base
