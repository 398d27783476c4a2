{{/* A cluster has one operator, so names do not depend on the release. */}}
{{- define "assay.selector" -}}
app.kubernetes.io/name: assay-operator
{{- end }}

{{- define "assay.labels" -}}
{{ include "assay.selector" . }}
app.kubernetes.io/part-of: assay
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The metadata of an object in the release's namespace, from (list $ NAME [LABELS]). */}}
{{- define "assay.metadata" -}}
{{- $root := first . -}}
metadata:
  name: {{ index . 1 }}
  namespace: {{ $root.Release.Namespace | quote }}
  labels:
    {{- include "assay.labels" $root | nindent 4 }}
    {{- range slice . 2 }}{{ with . }}{{ toYaml . | nindent 4 }}{{ end }}{{ end }}
{{- end }}

{{/* Not empty while sharing is on. Values that were kept from an earlier release do not say. */}}
{{- define "assay.shares" -}}
{{- if dig "enabled" true (.Values.sharing | default dict) }}true{{ end -}}
{{- end }}

{{- define "assay.fromNamespace" -}}
- namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: {{ . | quote }}
{{- end }}
