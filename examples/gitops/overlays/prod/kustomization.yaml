resources:
  - ../../base
components:
  - ../../components/tls
patches:
  - path: production.yaml
