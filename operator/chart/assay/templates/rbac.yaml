apiVersion: v1
kind: ServiceAccount
{{ include "assay.metadata" (list $ "assay-operator") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: assay-operator
  labels:
    {{- include "assay.labels" . | nindent 4 }}
rules:
  - apiGroups: [serving.noctaya.io]
    resources: [llmservices, inferenceruntimes]
    verbs: [list, watch]
  - apiGroups: [serving.noctaya.io]
    resources: [llmservices/status]
    verbs: [update]
  - apiGroups: [serving.assay.dev]
    resources: [modelrouters]
    verbs: [list, watch]
  - apiGroups: [serving.assay.dev]
    resources: [modelrouters/status]
    verbs: [update]
  # Children. The operator cannot delete a claim or a Deployment.
  - apiGroups: [""]
    resources: [services, serviceaccounts, persistentvolumeclaims]
    verbs: [get, list, watch, create, update]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, update]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch, create, update]
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [get, list, watch, create, update]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaimtemplates]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  {{- if include "assay.shares" . }}
  # To hand a device over: see what fits where, keep the room for the waiting pod, and drain a busy one.
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  {{- end }}
  # On OpenShift, a namespace says which group its pods' volumes must have.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  # Held only so that it can be granted to each gateway.
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch]
  - apiGroups: [serving.noctaya.io]
    resources: [llmservices]
    verbs: [get]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch]
  {{- if .Values.webhook.enabled }}
  - apiGroups: [infrastructure.opendatahub.io]
    resources: [hardwareprofiles]
    verbs: [get]
  {{- if include "assay.governs" (list $ "LLMInferenceService") }}
  - apiGroups: [serving.kserve.io]
    resources: [llminferenceserviceconfigs]
    verbs: [get]
  {{- end }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [assay-hardware-profiles]
    verbs: [list, watch, update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: assay-operator
  labels:
    {{- include "assay.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: assay-operator}
subjects:
  - {kind: ServiceAccount, name: assay-operator, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "assay.metadata" (list $ "assay-operator") }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [assay-operator]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  {{- if .Values.webhook.enabled }}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [assay-webhook-certificate]
    verbs: [list, watch, update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "assay.metadata" (list $ "assay-operator") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: assay-operator}
subjects:
  - {kind: ServiceAccount, name: assay-operator, namespace: {{ .Release.Namespace | quote }}}
