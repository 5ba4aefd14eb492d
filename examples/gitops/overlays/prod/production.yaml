apiVersion: environments.blanketops.dev/v1alpha1
kind: Environment
metadata:
  name: shop
spec:
  contract:
    environmentType: production
---
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: api
spec:
  contract:
    size: ${SIZE}
---
apiVersion: networks.blanketops.dev/v1alpha1
kind: Route
metadata:
  name: web
spec:
  contract:
    host: shop.${DOMAIN}
