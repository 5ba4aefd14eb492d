apiVersion: v1
kind: Namespace
metadata:
  name: blanketops-webhook
  labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/warn: restricted}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: blanketops-webhook}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: blanketops-webhook}
  template:
    metadata:
      labels: {app.kubernetes.io/name: blanketops-webhook}
    spec:
      # The server never calls the Kubernetes API.
      automountServiceAccountToken: false
      # Longer than `--drain` and `--timeout` together.
      terminationGracePeriodSeconds: 40
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: blanketops-webhook}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: webhook
          image: blanketops-webhook
          args: [--tls-cert=/tls/tls.crt, --tls-key=/tls/tls.key, --config=/settings/settings.toml]
          ports:
            - {name: reviews, containerPort: 8443}
            - {name: status, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: status}
          readinessProbe:
            httpGet: {path: /readyz, port: status}
          resources:
            requests: {cpu: 50m, memory: 32Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
            - {name: settings, mountPath: /settings, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: blanketops-webhook-tls}
        - name: settings
          configMap: {name: blanketops-webhook}
---
apiVersion: v1
kind: Service
metadata: {name: blanketops-webhook}
spec:
  selector: {app.kubernetes.io/name: blanketops-webhook}
  ports:
    - {name: reviews, port: 443, targetPort: reviews}
    - {name: status, port: 8080, targetPort: status}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: blanketops-webhook}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: blanketops-webhook}
