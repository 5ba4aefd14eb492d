apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: blanketops-webhook
  annotations: {cert-manager.io/inject-ca-from: $(WEBHOOK_NAMESPACE)/blanketops-webhook}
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
    # The webhook is called only for a write that it could refuse, so an outage blocks no other.
    matchConditions:
      - name: changes-what-is-judged
        expression: >-
          oldObject == null || request.?subResource.orValue('') == 'status'
          || object.?spec != oldObject.?spec
          || object.metadata.?labels != oldObject.metadata.?labels
          || object.metadata.?annotations != oldObject.metadata.?annotations
      - name: changes-the-image-of-a-finished-run
        expression: >-
          request.?subResource.orValue('') != 'status'
          || oldObject.?status.?phase.orValue('') == 'Succeeded'
          && object.?status.?image != oldObject.?status.?image
          && ['phase', 'executionRef', 'startTime'].all(key, object.?status[?key] == oldObject.?status[?key])
      - name: removes-no-finalizer-of-a-deleted-object
        expression: >-
          oldObject == null || !has(oldObject.metadata.deletionTimestamp)
          || size(object.metadata.?finalizers.orValue([])) >= size(oldObject.metadata.?finalizers.orValue([]))
