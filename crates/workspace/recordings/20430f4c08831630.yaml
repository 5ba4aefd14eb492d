---
# Source: shop/templates/unit.yaml
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata: {name: "dev-a"}
spec:
  contract:
    image: "file.example.com/map:single"
    type: static
    containerPort: 80
    size: 1
