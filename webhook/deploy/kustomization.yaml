# Deploys the webhook. The cluster needs cert-manager.
namespace: blanketops-webhook
resources: [server.yaml, certificate.yaml, validation.yaml]
images:
  - name: blanketops-webhook
    newName: registry.example.com/blanketops-webhook # Where you pushed the image.
    newTag: latest
configMapGenerator:
  - name: blanketops-webhook
    files: [settings.toml]
