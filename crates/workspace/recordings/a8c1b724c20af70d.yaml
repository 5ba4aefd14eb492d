apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: a
spec:
  contract:
    containerPort: 80
    image: registry.example.com/shop:v1
    size: -1
    type: static
---
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: b
spec:
  contract:
    containerPort: 80
    image: registry.example.com/shop:v1
    size: -2
    type: static
---
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: c
spec:
  contract:
    containerPort: 80
    image: registry.example.com/shop:v1
    size: -3
    type: static
---
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: d
spec:
  contract:
    containerPort: 80
    size: 1
    type: static
---
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: e
spec:
  contract:
    containerPort: 80
    image: registry.example.com/shop:v1
    size: -4
    type: static
