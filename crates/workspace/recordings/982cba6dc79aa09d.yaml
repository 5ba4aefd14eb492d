---
# Source: shop/templates/unit.yaml
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata: {name: api}
spec:
  contract:
    image: registry.example.com/shop:v3
    type: static
    containerPort: 80
    size: 1
