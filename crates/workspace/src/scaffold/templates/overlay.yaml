# One copy of the application, in a namespace of its own.
namespace: <namespace>
resources:
  - ../../base
patches:
  - path: environment.yaml
  - path: route.yaml
  - path: domain.yaml
