apiVersion: environments.blanketops.dev/v1alpha1
kind: Package
metadata:
  name: shop
  generateName: shop
  namespace: shop
  uid: "uid é: #0"
  resourceVersion: "resource version é: #0"
  selfLink: "self link é: #0"
  generation: 9007199254740993
  creationTimestamp: "2026-03-01T10:00:00.250Z"
  deletionTimestamp: "2026-03-01T10:00:00.250Z"
  deletionGracePeriodSeconds: 9007199254740993
  labels:
    app: "no"
    example.com/tier: shop
  annotations:
    app: "annotations é: #1"
    example.com/tier: "annotations é: #0"
  ownerReferences:
  - apiVersion: "api version é: #0"
    kind: "kind é: #0"
    name: "name é: #0"
    uid: "uid é: #0"
    controller: false
    blockOwnerDeletion: false
  - apiVersion: "api version é: #0"
    kind: "kind é: #0"
    name: "name é: #0"
    uid: "uid é: #0"
    controller: false
    blockOwnerDeletion: false
  finalizers:
  - example.com/clean-up
  - orphan
  managedFields:
  - z:
    - 1
    - 2.5
    - null
    - true
    a:
      big: 9007199254740993
  - {}
spec:
  contract:
    name: "name é: #0"
    version: "version é: #0"
    description: "description é: #0"
    enabled: false
    diffEnabled: false
    maintainers:
    - name: "name é: #0"
      email: platform@example.com
    - name: "name é: #0"
      email: platform@example.com
    repository:
      url: git@git.example.com:example-org/shop.git
      credentialsSecret: shop
      ref: shop
      path: /overlays/dev
    stateRepository:
      url: git@git.example.com:example-org/shop.git
      ref: shop
      cloneSecret: shop
      strategy: "strategy é: #0"
      path: /overlays/dev
status:
  conditions:
  - type: shop
    status: "True"
    observedGeneration: 9007199254740993
    lastTransitionTime: "2026-03-01T10:00:00.250Z"
    reason: shop
    message: "message é: #0"
  - type: shop
    status: "True"
    observedGeneration: 9007199254740993
    lastTransitionTime: "2026-03-01T10:00:00.250Z"
    reason: shop
    message: "message é: #0"
  contract:
    z:
    - 1
    - 2.5
    - null
    - true
    a:
      big: 9007199254740993
  phase: Pending
  message: "message é: #0"
  observedVersion: "observed version é: #0"
  lastAppliedRevision: "last applied revision é: #0"
