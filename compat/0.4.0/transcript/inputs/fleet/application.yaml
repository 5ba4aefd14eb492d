apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: argocd}
spec:
  source: {repoURL: "https://git.example.com/example-org/fleet.git", path: apps}
  destination: {name: prod, namespace: prod}
