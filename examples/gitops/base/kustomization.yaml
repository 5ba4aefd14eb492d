resources:
  - environment.yaml
  - unit.yaml
  - route.yaml
configurations:
  - kustomizeconfig.yaml
