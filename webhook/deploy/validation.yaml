apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: blanketops-webhook
  annotations: {cert-manager.io/inject-ca-from: blanketops-webhook/blanketops-webhook}
webhooks:
  - name: contract.blanketops.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 5
    clientConfig:
      service: {namespace: blanketops-webhook, name: blanketops-webhook, path: /validate}
    rules:
      - apiGroups:
          - environments.blanketops.dev
          - events.blanketops.dev
          - networks.blanketops.dev
          - sources.blanketops.dev
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        # Of all that a status holds, only a Build's image is immutable.
        resources: ["*", builds/status]
