---
# Source: shop/charts/worker/templates/unit.yaml
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata: {name: worker}
spec:
  contract:
    type: static
    image: registry.example.com/shop:v1
    containerPort: 80
    size: 1

---
# Source: shop/templates/units.yaml
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata: {name: api}
spec:
  contract:
    type: static
    image: registry.example.com/shop:v1
    containerPort: 80
    size: 1
---
# Source: shop/templates/units.yaml
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata: {name: probe, annotations: {helm.sh/hook: test}}
spec:
  contract:
    type: static
    image: registry.example.com/shop:v1
    containerPort: 80
    size: 1

