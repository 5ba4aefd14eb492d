# Lets kustomize fill variables into a Certificate's names.
varReference:
  - {group: cert-manager.io, kind: Certificate, path: spec/dnsNames}
# Lets an overlay's namespace reach the webhook's address.
namespace:
  - {kind: ValidatingWebhookConfiguration, path: webhooks/clientConfig/service/namespace}
