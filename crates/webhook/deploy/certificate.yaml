# A long-lived authority signs the server's certificate, so that a renewal changes nothing that the API server trusts.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: self-signed}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: authority}
spec:
  isCA: true
  commonName: blanketops-webhook-authority
  duration: 87600h
  privateKey: {rotationPolicy: Never}
  secretName: authority
  issuerRef: {name: self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: authority}
spec: {ca: {secretName: authority}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: blanketops-webhook}
spec:
  dnsNames: ["$(WEBHOOK_SERVICE).$(WEBHOOK_NAMESPACE).svc"]
  secretName: blanketops-webhook-tls
  issuerRef: {name: authority}
