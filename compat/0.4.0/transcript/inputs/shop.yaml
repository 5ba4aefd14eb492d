---
apiVersion: environments.blanketops.dev/v1alpha1
kind: Build
metadata:
  name: shop-build
  namespace: dev
spec:
  contract:
    image: registry.example.com/example-org/shop:main
    strategy:
      kind: ClusterBuildStrategy
      name: kaniko
    source:
      url: git@git.example.com:example-org/shop.git
      revision: main
      contextDir: .
      cloneSecret: shop-git
    serviceAccount:
      name: build-bot
      secret: shop-registry
    policy:
      allowedTriggers:
        - type: push
      retry:
        onFailure: true
        maxAttempts: 3
    timeout: 15m
---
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
    imageAutomation: false
    reconciliationStrategy: kustomize
    manifestsRepo:
      url: git@git.example.com:example-org/shop-manifests.git
      ref: main
      cloneSecret: shop-git
      strategy: kustomization
      path: ./overlays/dev
---
apiVersion: networks.blanketops.dev/v1alpha1
kind: Domain
metadata:
  name: shop-domain
  namespace: dev
spec:
  contract:
    host: shop.dev.example.com
    routeRef:
      name: shop-route
    tlsStrategy: custom
    renewBefore: 720h
    mtls:
      enforced: false
---
apiVersion: environments.blanketops.dev/v1alpha1
kind: Environment
metadata:
  name: shop-main
  namespace: dev
spec:
  contract:
    applicationName: shop
    branch: main
    gitOwner: example-org
    environmentType: development
    version: v1.4.0
    gitRepository:
      name: shop-source
    gitHubEvent:
      name: shop-push
    build:
      name: shop-build
    package:
      name: shop-config
    serviceUnits:
      - name: shop-api
    deployment:
      name: shop-rollout
    route:
      name: shop-route
    domain:
      name: shop-domain
    contract:
      secretStore:
        provider: aws
---
apiVersion: events.blanketops.dev/v1alpha1
kind: GitHubEvent
metadata:
  name: shop-push
  namespace: dev
spec:
  contract:
    repository: example-org/shop
    eventType: push
    ref: refs/heads/main
    commitSHA: 9fceb02
    webhook:
      secretRef:
        name: shop-webhook
        key: hmac
---
apiVersion: sources.blanketops.dev/v1alpha1
kind: GitRepository
metadata:
  name: shop-source
  namespace: dev
spec:
  contract:
    provider: github
    hookUrl: https://hooks.example.com/shop
    repository:
      owner: example-org
      name: shop
    webhooks:
      - events: [push, pull_request]
---
apiVersion: environments.blanketops.dev/v1alpha1
kind: Package
metadata:
  name: shop-config
  namespace: dev
spec:
  contract:
    enabled: true
    name: shop
    version: v1.4.0
    maintainers:
      - name: Platform team
        email: platform@example.com
    repository:
      url: https://git.example.com/example-org/shop-packages.git
      credentialsSecret: shop-package-registry
    stateRepository:
      url: git@git.example.com:example-org/shop-state.git
      ref: main
      cloneSecret: shop-state-git
      strategy: kustomization
      path: ./clusters/dev
---
apiVersion: networks.blanketops.dev/v1alpha1
kind: Route
metadata:
  name: shop-route
  namespace: dev
spec:
  contract:
    host: shop.dev.example.com
    path: /
    enabled: true
    tlsEnabled: true
    runtime: kubernetes-container
    serviceUnitRef:
      name: shop-api
---
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: shop-api
  namespace: dev
spec:
  contract:
    type: build
    buildRef:
      name: shop-build
    containerPort: 8080
    size: 2
    appType: web
    stackType: rust
