apiVersion: environments.blanketops.dev/v1alpha1
kind: Deployment
metadata:
  name: shop-rollout
  namespace: dev
spec:
  contract:
    serviceUnits:
      - shop-api
    runtime: kubernetes.io/container-runtime
    gitOwner: example-org
    imageAutomation: false
    reconciliationStrategy: kustomize
    manifestsRepo:
      url: git@git.example.com:example-org/shop-manifests.git
      ref: main
      cloneSecret: shop-git
      strategy: kustomization
      path: ./overlays/dev
