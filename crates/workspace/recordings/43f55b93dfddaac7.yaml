---
# Source: shop/templates/unit.yaml
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata: {name: "shop"}
spec:
  contract:
    image: "file.example.com/text:parameter"
    size: -1
    type: static
    containerPort: 80
