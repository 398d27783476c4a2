apiVersion: v1
kind: ServiceAccount
metadata:
  name: assay
---
# What a run does on a cluster that has an operator. A run makes its own namespace, so the role is cluster-wide.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: assay-job
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  # The vendor's tool is run in a pod, and requests reach pods through the API server. WebSockets need get.
  - apiGroups: [""]
    resources: [pods/exec, pods/portforward]
    verbs: [get, create]
  # Secrets are copied from secrets-from, made for the authentication check, and read to keep them out of the report.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, create, update]
  - apiGroups: [serving.noctaya.io]
    resources: [llmservices]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [serving.noctaya.io]
    resources: [inferenceruntimes]
    verbs: [get, create, update, delete, deletecollection]
  - apiGroups: [serving.assay.dev]
    resources: [modelrouters]
    verbs: [get, create, delete]
  - apiGroups: [infrastructure.opendatahub.io]
    resources: [hardwareprofiles]
    verbs: [create]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, patch]
  # Runs take turns to add and to remove what they share.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [assay-runs]
    verbs: [get, update, delete]
  # With `keep: true`, downloaded weights stay on a claim, which a later run takes over.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [create, patch, delete]

  # Only observed.
  - apiGroups: [""]
    resources: [nodes, services, events, persistentvolumeclaims]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [local-registry-hosting]
    verbs: [get]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list]
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [get, list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  # On OpenShift, the doctor asks whether the run's pods may mount from their node.
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    verbs: [list]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]

  # Only for `allocation: dra`. Simulating a DRA driver takes more, since that driver gets a ClusterRole of its own.
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceslices, resourceclaims]
    verbs: [get, list]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaimtemplates]
    verbs: [get, list, create]

  # Only for a pvc:// model, whose storage a run reaches through a volume of its own.
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, create]

  # Only for `simulate: true`. The first is also for `cordon: true`.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [update]
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: assay-job
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: assay-job}
subjects:
  - {kind: ServiceAccount, name: assay}
