apiVersion: environments.blanketops.dev/v1alpha1
kind: Build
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
    image: registry.example.com:5000/shop:1.4
    strategy:
      name: shop
      kind: ClusterBuildStrategy
    source:
      url: git@git.example.com:example-org/shop.git
      revision: shop
      contextDir: /overlays/dev
      depth: 0
      sslVerify: false
      cloneSecret: shop
    serviceAccount:
      name: shop
      secret: shop
    policy:
      allowedTriggers:
      - type: push
      - type: push
      triggers:
      - type: push
      - type: push
      retry:
        onFailure: false
        maxAttempts: 0
    timeout: 1h30m0.5s
    timeToLive: 1h30m0.5s
    githubEvent: shop
    params:
    - name: "name é: #0"
      value: "value é: #0"
    - name: "name é: #0"
      value: "value é: #0"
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
  image: "image é: #0"
  executionRef: "execution ref é: #0"
  message: "message é: #0"
  startTime: "2026-03-01T10:00:00.250Z"
  completionTime: "2026-03-01T10:00:00.250Z"
