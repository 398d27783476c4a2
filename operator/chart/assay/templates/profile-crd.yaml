{{- /* This CRD is Open Data Hub's too. In crds/, Helm 4 would try to overwrite theirs. */}}
{{- if .Values.installProfileCRD }}
{{- $present := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "hardwareprofiles.infrastructure.opendatahub.io" }}
{{- $owner := dig "metadata" "annotations" dict $present }}
{{- $ours := and (eq (get $owner "meta.helm.sh/release-name") .Release.Name) (eq (get $owner "meta.helm.sh/release-namespace") .Release.Namespace) }}
{{- if or (not $present) $ours }}
{{ .Files.Get "shared-crds/infrastructure.opendatahub.io_hardwareprofiles.yaml" }}
{{- end }}
{{- end }}
