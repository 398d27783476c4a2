{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "assay.metadata" (list $ "assay-operator" .Values.serviceMonitor.labels) }}
spec:
  selector:
    matchLabels:
      {{- include "assay.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "assay.metadata" (list $ "assay-gateways" .Values.serviceMonitor.labels) }}
spec:
  namespaceSelector:
    any: true
  selector:
    matchLabels: {app.kubernetes.io/managed-by: assay-operator, app.kubernetes.io/component: gateway}
  endpoints:
    - port: http
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "assay.metadata" (list $ "assay-routers" .Values.serviceMonitor.labels) }}
spec:
  namespaceSelector:
    any: true
  selector:
    matchLabels: {app.kubernetes.io/managed-by: assay-operator, app.kubernetes.io/component: router}
  podMetricsEndpoints:
    - port: admin
{{- end }}
{{- if .Values.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "assay.metadata" (list $ "assay" .Values.alerts.labels) }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "assay.metadata" (list $ "assay-dashboard" .Values.dashboard.labels) }}
data:
  assay.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
