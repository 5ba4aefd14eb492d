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
# The certificate must name the Service wherever that ends up. Unlike `replacements`, these are filled in after an
# overlay has set its own namespace.
configurations: [references.yaml]
vars:
  - name: WEBHOOK_SERVICE
    objref: {apiVersion: v1, kind: Service, name: blanketops-webhook}
  - name: WEBHOOK_NAMESPACE
    objref: {apiVersion: v1, kind: Service, name: blanketops-webhook}
    fieldref: {fieldPath: metadata.namespace}
