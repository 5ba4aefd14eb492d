apiVersion: environments.blanketops.dev/v1
kind: Environment
metadata:
  name: shop-main
spec:
  contract:
    applicationName: shop
    branch: main
    gitOwner: example-org
    environmentType: prod
