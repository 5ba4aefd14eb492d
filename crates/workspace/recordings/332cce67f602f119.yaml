---
# Source: shop/templates/more.yaml
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata: {name: b}
spec:
  contract:
    size: -2
    type: static
    image: registry.example.com/shop:v1
    containerPort: 80

---
# Source: shop/templates/port.yaml
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata: {name: c}
spec:
  contract:
    containerPort: 70000
    type: static
    image: registry.example.com/shop:v1
    size: 1

---
# Source: shop/templates/units.yaml
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata: {name: a}
spec:
  contract:
    size: -1
    type: static
    image: registry.example.com/shop:v1
    containerPort: 80
