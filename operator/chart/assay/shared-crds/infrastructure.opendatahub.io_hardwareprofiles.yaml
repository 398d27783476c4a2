apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/component: hardware-profile-crd
  name: hardwareprofiles.infrastructure.opendatahub.io
spec:
  group: infrastructure.opendatahub.io
  names:
    categories:
    - assay
    kind: HardwareProfile
    listKind: HardwareProfileList
    plural: hardwareprofiles
    shortNames:
    - hwp
    singular: hardwareprofile
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.identifiers[?(@.resourceType=="Accelerator")].identifier
      name: Accelerator
      type: string
    - jsonPath: .spec.identifiers[?(@.resourceType=="Accelerator")].minCount
      name: Min
      type: string
    - jsonPath: .spec.identifiers[?(@.resourceType=="Accelerator")].defaultCount
      name: Default
      type: string
    - jsonPath: .spec.identifiers[?(@.resourceType=="Accelerator")].maxCount
      name: Max
      type: string
    - jsonPath: .spec.identifiers[?(@.identifier=="cpu")].minCount
      name: CPU-Min
      type: string
    - jsonPath: .spec.identifiers[?(@.identifier=="cpu")].maxCount
      name: CPU-Max
      type: string
    - jsonPath: .spec.identifiers[?(@.identifier=="memory")].minCount
      name: Memory-Min
      type: string
    - jsonPath: .spec.identifiers[?(@.identifier=="memory")].maxCount
      name: Memory-Max
      type: string
    - jsonPath: .spec.scheduling.type
      name: Scheduling
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: 'HardwareProfile is a named unit of hardware: bounds for each
          resource, and where to run.'
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec holds the bounds and the placement.
            properties:
              identifiers:
                description: Identifiers bound one resource each.
                items:
                  description: Identifier bounds one resource. Each count is an integer
                    or a quantity such as "8Gi", and bounds are inclusive.
                  properties:
                    defaultCount:
                      anyOf:
                      - type: integer
                      - type: string
                      description: DefaultCount is what a workload gets if it does
                        not ask.
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: use an integer below 2^31 or a quantity such as 8Gi
                        rule: 'type(self) == string ? isQuantity(self) : self <= 2147483647'
                    displayName:
                      description: DisplayName is the name for people.
                      type: string
                    identifier:
                      description: Identifier is the resource's name, such as cpu
                        or nvidia.com/gpu.
                      minLength: 1
                      type: string
                    maxCount:
                      anyOf:
                      - type: integer
                      - type: string
                      description: MaxCount is the most that a workload may ask for;
                        no bound if unset.
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: use an integer below 2^31 or a quantity such as 8Gi
                        rule: 'type(self) == string ? isQuantity(self) : self <= 2147483647'
                    minCount:
                      anyOf:
                      - type: integer
                      - type: string
                      description: MinCount is the least that a workload may ask for.
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: use an integer below 2^31 or a quantity such as 8Gi,
                          zero or more
                        rule: 'type(self) == string ? isQuantity(self) && !self.startsWith(''-'')
                          : self >= 0 && self <= 2147483647'
                    resourceType:
                      description: ResourceType is CPU, Memory or Accelerator.
                      enum:
                      - CPU
                      - Memory
                      - Accelerator
                      type: string
                  required:
                  - defaultCount
                  - identifier
                  - minCount
                  type: object
                  x-kubernetes-validations:
                  - message: 'minCount is above defaultCount: lower the one or raise
                      the other'
                    rule: '(type(self.minCount) == string ? quantity(self.minCount)
                      : quantity(''0'').add(self.minCount)).compareTo((type(self.defaultCount)
                      == string ? quantity(self.defaultCount) : quantity(''0'').add(self.defaultCount)))
                      <= 0'
                  - message: 'defaultCount is above maxCount: lower the one or raise
                      the other'
                    rule: '!has(self.maxCount) || (type(self.defaultCount) == string
                      ? quantity(self.defaultCount) : quantity(''0'').add(self.defaultCount)).compareTo((type(self.maxCount)
                      == string ? quantity(self.maxCount) : quantity(''0'').add(self.maxCount)))
                      <= 0'
                maxItems: 12
                type: array
                x-kubernetes-list-map-keys:
                - identifier
                x-kubernetes-list-type: map
              scheduling:
                description: Scheduling places the workload.
                properties:
                  kueue:
                    description: Kueue goes with type Queue.
                    properties:
                      localQueueName:
                        description: LocalQueueName becomes the label kueue.x-k8s.io/queue-name.
                        maxLength: 63
                        minLength: 1
                        type: string
                      priorityClass:
                        description: PriorityClass becomes the label kueue.x-k8s.io/priority-class.
                        maxLength: 63
                        type: string
                    required:
                    - localQueueName
                    type: object
                  node:
                    description: Node goes with type Node.
                    properties:
                      nodeSelector:
                        additionalProperties:
                          type: string
                        description: NodeSelector is merged into the workload's, and
                          wins where both set a key.
                        type: object
                      tolerations:
                        description: Tolerations are added to the workload's.
                        items:
                          description: |-
                            The pod this Toleration is attached to tolerates any taint that matches
                            the triple <key,value,effect> using the matching operator <operator>.
                          properties:
                            effect:
                              description: |-
                                Effect indicates the taint effect to match. Empty means match all taint effects.
                                When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                              type: string
                            key:
                              description: |-
                                Key is the taint key that the toleration applies to. Empty means match all taint keys.
                                If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                              type: string
                            operator:
                              description: |-
                                Operator represents a key's relationship to the value.
                                Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                                Exists is equivalent to wildcard for value, so that a pod can
                                tolerate all taints of a particular category.
                                Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                              type: string
                            tolerationSeconds:
                              description: |-
                                TolerationSeconds represents the period of time the toleration (which must be
                                of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                                it is not set, which means tolerate the taint forever (do not evict). Zero and
                                negative values will be treated as 0 (evict immediately) by the system.
                              format: int64
                              type: integer
                            value:
                              description: |-
                                Value is the taint value the toleration matches to.
                                If the operator is Exists, the value should be empty, otherwise just a regular string.
                              type: string
                          type: object
                        type: array
                    type: object
                  type:
                    description: Type is Node or Queue.
                    enum:
                    - Node
                    - Queue
                    type: string
                required:
                - type
                type: object
                x-kubernetes-validations:
                - message: set node for type Node, or kueue for type Queue, and never
                    both
                  rule: 'self.type == ''Node'' ? has(self.node) && !has(self.kueue)
                    : has(self.kueue) && !has(self.node)'
            type: object
          status:
            description: Status is empty. It exists so that profiles exported from
              Open Data Hub apply unchanged.
            type: object
        type: object
    served: true
    storage: true
    subresources: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.identifiers[?(@.resourceType=="Accelerator")].identifier
      name: Accelerator
      type: string
    - jsonPath: .spec.identifiers[?(@.resourceType=="Accelerator")].minCount
      name: Min
      type: string
    - jsonPath: .spec.identifiers[?(@.resourceType=="Accelerator")].defaultCount
      name: Default
      type: string
    - jsonPath: .spec.identifiers[?(@.resourceType=="Accelerator")].maxCount
      name: Max
      type: string
    - jsonPath: .spec.identifiers[?(@.identifier=="cpu")].minCount
      name: CPU-Min
      type: string
    - jsonPath: .spec.identifiers[?(@.identifier=="cpu")].maxCount
      name: CPU-Max
      type: string
    - jsonPath: .spec.identifiers[?(@.identifier=="memory")].minCount
      name: Memory-Min
      type: string
    - jsonPath: .spec.identifiers[?(@.identifier=="memory")].maxCount
      name: Memory-Max
      type: string
    - jsonPath: .spec.scheduling.type
      name: Scheduling
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'HardwareProfile is a named unit of hardware: bounds for each
          resource, and where to run.'
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec holds the bounds and the placement.
            properties:
              identifiers:
                description: Identifiers bound one resource each.
                items:
                  description: Identifier bounds one resource. Each count is an integer
                    or a quantity such as "8Gi", and bounds are inclusive.
                  properties:
                    defaultCount:
                      anyOf:
                      - type: integer
                      - type: string
                      description: DefaultCount is what a workload gets if it does
                        not ask.
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: use an integer below 2^31 or a quantity such as 8Gi
                        rule: 'type(self) == string ? isQuantity(self) : self <= 2147483647'
                    displayName:
                      description: DisplayName is the name for people.
                      type: string
                    identifier:
                      description: Identifier is the resource's name, such as cpu
                        or nvidia.com/gpu.
                      minLength: 1
                      type: string
                    maxCount:
                      anyOf:
                      - type: integer
                      - type: string
                      description: MaxCount is the most that a workload may ask for;
                        no bound if unset.
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: use an integer below 2^31 or a quantity such as 8Gi
                        rule: 'type(self) == string ? isQuantity(self) : self <= 2147483647'
                    minCount:
                      anyOf:
                      - type: integer
                      - type: string
                      description: MinCount is the least that a workload may ask for.
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: use an integer below 2^31 or a quantity such as 8Gi,
                          zero or more
                        rule: 'type(self) == string ? isQuantity(self) && !self.startsWith(''-'')
                          : self >= 0 && self <= 2147483647'
                    resourceType:
                      description: ResourceType is CPU, Memory or Accelerator.
                      enum:
                      - CPU
                      - Memory
                      - Accelerator
                      type: string
                  required:
                  - defaultCount
                  - identifier
                  - minCount
                  type: object
                  x-kubernetes-validations:
                  - message: 'minCount is above defaultCount: lower the one or raise
                      the other'
                    rule: '(type(self.minCount) == string ? quantity(self.minCount)
                      : quantity(''0'').add(self.minCount)).compareTo((type(self.defaultCount)
                      == string ? quantity(self.defaultCount) : quantity(''0'').add(self.defaultCount)))
                      <= 0'
                  - message: 'defaultCount is above maxCount: lower the one or raise
                      the other'
                    rule: '!has(self.maxCount) || (type(self.defaultCount) == string
                      ? quantity(self.defaultCount) : quantity(''0'').add(self.defaultCount)).compareTo((type(self.maxCount)
                      == string ? quantity(self.maxCount) : quantity(''0'').add(self.maxCount)))
                      <= 0'
                maxItems: 12
                type: array
                x-kubernetes-list-map-keys:
                - identifier
                x-kubernetes-list-type: map
              scheduling:
                description: Scheduling places the workload.
                properties:
                  kueue:
                    description: Kueue goes with type Queue.
                    properties:
                      localQueueName:
                        description: LocalQueueName becomes the label kueue.x-k8s.io/queue-name.
                        maxLength: 63
                        minLength: 1
                        type: string
                      priorityClass:
                        description: PriorityClass becomes the label kueue.x-k8s.io/priority-class.
                        maxLength: 63
                        type: string
                    required:
                    - localQueueName
                    type: object
                  node:
                    description: Node goes with type Node.
                    properties:
                      nodeSelector:
                        additionalProperties:
                          type: string
                        description: NodeSelector is merged into the workload's, and
                          wins where both set a key.
                        type: object
                      tolerations:
                        description: Tolerations are added to the workload's.
                        items:
                          description: |-
                            The pod this Toleration is attached to tolerates any taint that matches
                            the triple <key,value,effect> using the matching operator <operator>.
                          properties:
                            effect:
                              description: |-
                                Effect indicates the taint effect to match. Empty means match all taint effects.
                                When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                              type: string
                            key:
                              description: |-
                                Key is the taint key that the toleration applies to. Empty means match all taint keys.
                                If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                              type: string
                            operator:
                              description: |-
                                Operator represents a key's relationship to the value.
                                Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                                Exists is equivalent to wildcard for value, so that a pod can
                                tolerate all taints of a particular category.
                                Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                              type: string
                            tolerationSeconds:
                              description: |-
                                TolerationSeconds represents the period of time the toleration (which must be
                                of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                                it is not set, which means tolerate the taint forever (do not evict). Zero and
                                negative values will be treated as 0 (evict immediately) by the system.
                              format: int64
                              type: integer
                            value:
                              description: |-
                                Value is the taint value the toleration matches to.
                                If the operator is Exists, the value should be empty, otherwise just a regular string.
                              type: string
                          type: object
                        type: array
                    type: object
                  type:
                    description: Type is Node or Queue.
                    enum:
                    - Node
                    - Queue
                    type: string
                required:
                - type
                type: object
                x-kubernetes-validations:
                - message: set node for type Node, or kueue for type Queue, and never
                    both
                  rule: 'self.type == ''Node'' ? has(self.node) && !has(self.kueue)
                    : has(self.kueue) && !has(self.node)'
            type: object
          status:
            description: Status is empty. It exists so that profiles exported from
              Open Data Hub apply unchanged.
            type: object
        type: object
    served: true
    storage: false
    subresources: {}
