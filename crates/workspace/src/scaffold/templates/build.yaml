# The Build makes an image of the source after each push.
apiVersion: environments.blanketops.dev/v1alpha1
kind: Build
metadata:
  name: <name>
  labels:
    environments.blanketops.dev/name: <name>
spec:
  contract:
    image: <image>  # where the image is pushed
    strategy:
      kind: ClusterBuildStrategy
      name: kaniko  # a build strategy that your cluster has
    source:
      url: <repository>
      revision: main
      cloneSecret: git-clone  # the Secret that the platform makes for cloning
    policy:
      allowedTriggers:
        - type: push
