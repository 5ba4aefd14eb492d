namespace: staging
resources:
  - ../../base
components:
  - ../../components/tls
images:
  - name: registry.example.com/example-org/shop
    newTag: v1.5.0
patches:
  - target:
      kind: Environment
    patch: |
      - {op: replace, path: /spec/contract/environmentType, value: staging}
