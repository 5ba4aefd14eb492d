---
# Source: templates/templates/all.yaml
apiVersion: v1
kind: Results
results:
  - "eu"
