# A ServiceUnit is one container of the application.
apiVersion: environments.blanketops.dev/v1alpha1
kind: ServiceUnit
metadata:
  name: <name>
  labels:
    environments.blanketops.dev/name: <name>
spec:
  contract:
    type: static  # it runs the image below
    image: <image>
    containerPort: 80
    size: 1  # the number of replicas
