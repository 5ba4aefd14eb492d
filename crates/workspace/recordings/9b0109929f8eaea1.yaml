apiVersion: v1
data:
  TAG: v2
kind: ConfigMap
metadata:
  name: first
  namespace: flux-system
---
apiVersion: v1
data:
  TAG: |
    v3
kind: ConfigMap
metadata:
  name: second
  namespace: flux-system
