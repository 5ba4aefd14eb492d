apiVersion: environments.blanketops.dev/v1alpha1
kind: Environment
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
    applicationName: "application name é: #0"
    branch: shop
    gitOwner: "git owner é: #0"
    environmentType: development
    version: "version é: #0"
    description: "description é: #0"
    gitRepository:
      name: shop
    gitHubEvent:
      name: shop
    build:
      name: shop
    package:
      name: shop
    serviceUnits:
    - name: unit-0
    - name: unit-1
    deployment:
      name: shop
    route:
      name: shop
    domain:
      name: shop
    contract:
      secretStore:
        provider: aws
        storeName: shop
        vault:
          address: https://example.com/a?b=c#d
          path: "path é: #0"
          role: "role é: #0"
          mountPath: "mount path é: #0"
          version: "version é: #0"
          serviceAccountName: "service account name é: #0"
          serviceAccountNamespace: "service account namespace é: #0"
        aws:
          region: "region é: #0"
          service: "service é: #0"
          role: "role é: #0"
          serviceAccountName: "service account name é: #0"
          serviceAccountNamespace: "service account namespace é: #0"
        gcp:
          projectId: "project id é: #0"
          serviceAccountName: "service account name é: #0"
          serviceAccountNamespace: "service account namespace é: #0"
        azure:
          vaultUrl: https://example.com/a?b=c#d
          tenantId: "tenant id é: #0"
          environmentType: "environment type é: #0"
          serviceAccountName: "service account name é: #0"
          serviceAccountNamespace: "service account namespace é: #0"
    secretStore:
      provider: aws
      storeName: shop
      vault:
        address: https://example.com/a?b=c#d
        path: "path é: #0"
        role: "role é: #0"
        mountPath: "mount path é: #0"
        version: "version é: #0"
        serviceAccountName: "service account name é: #0"
        serviceAccountNamespace: "service account namespace é: #0"
      aws:
        region: "region é: #0"
        service: "service é: #0"
        role: "role é: #0"
        serviceAccountName: "service account name é: #0"
        serviceAccountNamespace: "service account namespace é: #0"
      gcp:
        projectId: "project id é: #0"
        serviceAccountName: "service account name é: #0"
        serviceAccountNamespace: "service account namespace é: #0"
      azure:
        vaultUrl: https://example.com/a?b=c#d
        tenantId: "tenant id é: #0"
        environmentType: "environment type é: #0"
        serviceAccountName: "service account name é: #0"
        serviceAccountNamespace: "service account namespace é: #0"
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
  lastUpdatedAt: "2026-03-01T10:00:00.250Z"
