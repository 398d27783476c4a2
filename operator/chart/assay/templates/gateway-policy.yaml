# A gateway may patch its service's pods, to set two annotations. A Role cannot name fields, so this does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: assay-gateways
  labels:
    {{- include "assay.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchLabels: {app.kubernetes.io/managed-by: assay-operator}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE]}
  matchConditions:
    - name: by-its-gateway
      expression: >-
        request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':' +
        oldObject.metadata.?labels['app.kubernetes.io/instance'].orValue('') + '-gateway'
  variables:
    - name: before
      expression: oldObject.metadata.?annotations.orValue({})
    - name: after
      expression: object.metadata.?annotations.orValue({})
    - name: allowed
      expression: "['serving.noctaya.io/demand', 'controller.kubernetes.io/pod-deletion-cost']"
  validations:
    - message: a gateway may change only the annotations for its demand and for a pod's deletion cost
      expression: >-
        object.spec == oldObject.spec &&
        object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        dyn(object.metadata).?ownerReferences == dyn(oldObject.metadata).?ownerReferences &&
        variables.before.all(key, key in variables.allowed || key in variables.after) &&
        variables.after.all(key, key in variables.allowed || variables.before[?key] == variables.after[?key])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: assay-gateways
  labels:
    {{- include "assay.labels" . | nindent 4 }}
spec:
  policyName: assay-gateways
  validationActions: [Deny]
