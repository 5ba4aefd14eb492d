apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata: {name: api}
spec:
  contract: {type: Static, image: nginx, container_port: "80", sise: 1}
