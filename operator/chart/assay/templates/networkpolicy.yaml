{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "assay.metadata" (list $ "assay-operator") }}
spec:
  podSelector:
    matchLabels:
      {{- include "assay.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: metrics}]
      from: {{- include "assay.fromNamespace" $policy.monitoringNamespace | nindent 8 }}
    {{- if .Values.webhook.enabled }}
    # No selector matches the API server.
    - ports: [{port: webhook}]
    {{- end }}
{{- range $policy.serviceNamespaces }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: assay-gateways
  namespace: {{ . | quote }}
  labels:
    {{- include "assay.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/managed-by: assay-operator, app.kubernetes.io/component: gateway}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: http}]
    - ports: [{port: grpc}]
      from: {{- include "assay.fromNamespace" $policy.kedaNamespace | nindent 8 }}
    - ports: [{port: peer}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/managed-by: assay-operator, app.kubernetes.io/component: gateway}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: assay-backends
  namespace: {{ . | quote }}
  labels:
    {{- include "assay.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/managed-by: assay-operator, app.kubernetes.io/component: backend}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/managed-by: assay-operator, app.kubernetes.io/component: gateway}
        {{- include "assay.fromNamespace" $policy.monitoringNamespace | nindent 8 }}
{{- end }}
{{- end }}
