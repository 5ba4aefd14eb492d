apiVersion: events.blanketops.dev/v1
kind: GitHubEvent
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
    repository: example-org/shop
    eventType: push
    ref: shop
    commitSHA: "553640e6"
    actor: "actor é: #0"
    eventId: "event id é: #0"
    occurredAt: "2026-03-01T10:00:00.250Z"
    webhook:
      secretRef:
        name: shop
        key: shop
    webhookSecretRef: shop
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
  accepted: false
  triggered: false
  triggeredRef: "triggered ref é: #0"
  reason: "reason é: #0"
  processedAt: "2026-03-01T10:00:00.250Z"
