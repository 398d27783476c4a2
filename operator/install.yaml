# Generated from the Helm chart by "go generate ./operator". Replace the images at registry.example with your own.
apiVersion: v1
kind: Namespace
metadata:
  name: assay-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Source: assay/crds/serving.assay.dev_modelrouters.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: modelrouters.serving.assay.dev
spec:
  group: serving.assay.dev
  names:
    categories:
    - assay
    kind: ModelRouter
    listKind: ModelRouterList
    plural: modelrouters
    singular: modelrouter
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Degraded")].reason
      name: Reason
      type: string
    - jsonPath: .status.modelCount
      name: Models
      type: integer
    - jsonPath: .status.endpointURL
      name: URL
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ModelRouter serves the LLMServices of its namespace behind one
          Service of its own name, by each request's model.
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
            description: Spec may be left out.
            properties:
              allowedOrigins:
                description: AllowedOrigins are the origins, such as https://chat.example,
                  whose pages may call the router. * is all.
                items:
                  maxLength: 300
                  pattern: ^(\*|[A-Za-z][A-Za-z0-9+.-]*://[-A-Za-z0-9._:\[\]]+)$
                  type: string
                maxItems: 64
                type: array
              imagePullSecrets:
                description: ImagePullSecrets apply to the router's pods.
                items:
                  description: |-
                    LocalObjectReference contains enough information to let you locate the
                    referenced object inside the same namespace.
                  properties:
                    name:
                      default: ""
                      description: |-
                        Name of the referent.
                        This field is effectively required, but due to backwards compatibility is
                        allowed to be empty. Instances of this type with an empty value here are
                        almost certainly wrong.
                        More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                      type: string
                  type: object
                  x-kubernetes-map-type: atomic
                type: array
              replicas:
                description: Replicas is the number of router pods; 1 by default.
                format: int32
                maximum: 2147483647
                minimum: 1
                type: integer
              resources:
                description: Resources are the router container's own.
                properties:
                  claims:
                    description: |-
                      Claims lists the names of resources, defined in spec.resourceClaims,
                      that are used by this container.

                      This field depends on the
                      DynamicResourceAllocation feature gate.

                      This field is immutable. It can only be set for containers.
                    items:
                      description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                      properties:
                        name:
                          description: |-
                            Name must match the name of one entry in pod.spec.resourceClaims of
                            the Pod where this field is used. It makes that resource available
                            inside a container.
                          type: string
                        request:
                          description: |-
                            Request is the name chosen for a request in the referenced claim.
                            If empty, everything from the claim is made available, otherwise
                            only the result of this request.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  limits:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      maxLength: 64
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      Limits describes the maximum amount of compute resources allowed.
                      More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                    type: object
                  requests:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      maxLength: 64
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      Requests describes the minimum amount of compute resources required.
                      If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                      otherwise to an implementation-defined value. Requests cannot exceed Limits.
                      More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                    type: object
                type: object
              selector:
                description: Selector chooses LLMServices by their labels. Without
                  it, all of the namespace are served.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              tls:
                description: TLS moves the Service from port 80 to 443, where it speaks
                  HTTP/2 too.
                properties:
                  secretName:
                    description: SecretName names a Secret with tls.crt and tls.key.
                      New content takes effect without a restart.
                    minLength: 1
                    type: string
                required:
                - secretName
                type: object
            type: object
          status:
            description: Status has the routes, which the router's pods follow.
            properties:
              conditions:
                description: Conditions are Ready and Degraded.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              endpointURL:
                description: EndpointURL is the base URL for OpenAI clients inside
                  the cluster.
                type: string
              modelCount:
                description: ModelCount is how many those are.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              models:
                description: Models are the names that are served, in alphabetical
                  order.
                items:
                  description: Model is one name that a router serves.
                  properties:
                    address:
                      description: Address is the host and port of that service's
                        gateways.
                      type: string
                    keyRequired:
                      description: KeyRequired is true if they ask for a key.
                      type: boolean
                    name:
                      description: Name is what clients send as the model.
                      type: string
                    service:
                      description: Service is the LLMService that serves it.
                      type: string
                  required:
                  - address
                  - name
                  - service
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
        type: object
        x-kubernetes-validations:
        - message: 'shorten the name to 54 characters or fewer: the names of its children
            are longer'
          rule: self.metadata.name.size() <= 54
        - message: 'start the name with a letter and use only lower-case letters,
            digits and dashes: it also names a Service'
          rule: self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: assay/crds/serving.noctaya.io_inferenceruntimes.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: inferenceruntimes.serving.noctaya.io
spec:
  group: serving.noctaya.io
  names:
    categories:
    - assay
    kind: InferenceRuntime
    listKind: InferenceRuntimeList
    plural: inferenceruntimes
    shortNames:
    - irt
    singular: inferenceruntime
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.vendor
      name: Vendor
      type: string
    - jsonPath: .spec.priority
      name: Priority
      type: integer
    - jsonPath: .spec.accelerator.resourceName
      name: Resource
      type: string
    - jsonPath: .spec.container.image
      name: Image
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          InferenceRuntime describes an engine on one kind of accelerator. It is configuration only: nothing runs until an
          LLMService uses it.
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
            description: Spec describes the engine and the accelerator.
            properties:
              accelerator:
                description: Accelerator is how a pod gets its devices.
                properties:
                  deviceClassName:
                    description: |-
                      DeviceClassName claims devices through DRA instead. ResourceName then only says which entry of a service's limits
                      counts them.
                    minLength: 1
                    type: string
                  hostMounts:
                    description: |-
                      HostMounts are paths of the node, mounted read-only at the same place in the engine. If unset, vendor ascend gets
                      its driver files; an empty list means none.
                    items:
                      maxLength: 512
                      type: string
                      x-kubernetes-validations:
                      - message: use an absolute path below /, without '..'
                        rule: self.matches('^(/[^/:]+)+/?$') && !self.matches('/[.][.](/|$)')
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: NodeSelector places the backend and the prewarm Job.
                    type: object
                  resourceName:
                    description: ResourceName is the device plugin's resource, such
                      as nvidia.com/gpu.
                    maxLength: 317
                    type: string
                    x-kubernetes-validations:
                    - message: write an extended resource as domain/name, such as
                        nvidia.com/gpu
                      rule: self.matches('^[a-z0-9][-a-z0-9.]*/[A-Za-z0-9][-A-Za-z0-9._]*$')
                  runtimeClassName:
                    description: RuntimeClassName is the backend pod's RuntimeClass.
                    type: string
                  scheduler:
                    description: Scheduler replaces the default scheduler.
                    properties:
                      name:
                        description: Name becomes the pod's schedulerName.
                        type: string
                      queue:
                        description: Queue is the Volcano queue.
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: 'a queue needs its scheduler: set name, usually to
                        volcano'
                      rule: '!has(self.queue) || has(self.name)'
                  sharing:
                    description: Sharing says whether the resource may be a share
                      of a device.
                    properties:
                      supported:
                        description: |-
                          Supported is published on backend pods as the annotation serving.noctaya.io/sharing-supported. The device plugin
                          does the sharing.
                        type: boolean
                    type: object
                  tolerations:
                    description: Tolerations apply to the backend and the prewarm
                      Job.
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
                x-kubernetes-validations:
                - message: set resourceName for a device plugin, or deviceClassName
                    for DRA
                  rule: has(self.resourceName) || has(self.deviceClassName)
              container:
                description: Container is the engine.
                properties:
                  args:
                    description: |-
                      Args go to the image's entrypoint, or to Command. Each may hold {{.Model.Path}}, {{.Model.Revision}},
                      {{.Service.Name}} and {{.Service.Namespace}}.
                    items:
                      maxLength: 4096
                      type: string
                      x-kubernetes-validations:
                      - message: use only {{.Model.Path}}, {{.Model.Revision}}, {{.Service.Name}}
                          and {{.Service.Namespace}}
                        rule: self.matches('^([^{]|[{][^{]|[{]{2} *[.](Model[.](Path|Revision)|Service[.]Name(space)?)
                          *[}]{2})*[{]?$')
                    maxItems: 128
                    type: array
                  command:
                    description: Command replaces the image's entrypoint. Each word
                      is a template, like an argument.
                    items:
                      maxLength: 4096
                      type: string
                      x-kubernetes-validations:
                      - message: use only {{.Model.Path}}, {{.Model.Revision}}, {{.Service.Name}}
                          and {{.Service.Namespace}}
                        rule: self.matches('^([^{]|[{][^{]|[{]{2} *[.](Model[.](Path|Revision)|Service[.]Name(space)?)
                          *[}]{2})*[{]?$')
                    maxItems: 32
                    type: array
                  env:
                    description: Env is the environment of the engine and of the prewarm
                      Job.
                    items:
                      description: EnvVar is an environment variable, as in a Pod.
                      properties:
                        name:
                          description: Name of the variable.
                          minLength: 1
                          type: string
                        value:
                          description: Value is a template, like an argument.
                          maxLength: 4096
                          type: string
                          x-kubernetes-validations:
                          - message: use only {{.Model.Path}}, {{.Model.Revision}},
                              {{.Service.Name}} and {{.Service.Namespace}}
                            rule: self.matches('^([^{]|[{][^{]|[{]{2} *[.](Model[.](Path|Revision)|Service[.]Name(space)?)
                              *[}]{2})*[{]?$')
                        valueFrom:
                          description: ValueFrom takes the value from elsewhere.
                          properties:
                            configMapKeyRef:
                              description: Selects a key of a ConfigMap.
                              properties:
                                key:
                                  description: |-
                                    The key to select from the ConfigMap's Data field.
                                    Keys in the BinaryData field are not currently propagated to container env vars.
                                  type: string
                                name:
                                  default: ""
                                  description: |-
                                    Name of the referent.
                                    This field is effectively required, but due to backwards compatibility is
                                    allowed to be empty. Instances of this type with an empty value here are
                                    almost certainly wrong.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                  type: string
                                optional:
                                  description: Specify whether the ConfigMap or its
                                    key must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            fieldRef:
                              description: |-
                                Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                              properties:
                                apiVersion:
                                  description: Version of the schema the FieldPath
                                    is written in terms of, defaults to "v1".
                                  type: string
                                fieldPath:
                                  description: Path of the field to select in the
                                    specified API version.
                                  type: string
                              required:
                              - fieldPath
                              type: object
                              x-kubernetes-map-type: atomic
                            fileKeyRef:
                              description: |-
                                FileKeyRef selects a key of the env file.
                                Requires the EnvFiles feature gate to be enabled.
                              properties:
                                key:
                                  description: |-
                                    The key within the env file. An invalid key will prevent the pod from starting.
                                    The keys defined within a source may consist of any printable ASCII characters except '='.
                                    During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                  type: string
                                optional:
                                  default: false
                                  description: |-
                                    Specify whether the file or its key must be defined. If the file or key
                                    does not exist, then the env var is not published.
                                    If optional is set to true and the specified key does not exist,
                                    the environment variable will not be set in the Pod's containers.

                                    If optional is set to false and the specified key does not exist,
                                    an error will be returned during Pod creation.
                                  type: boolean
                                path:
                                  description: |-
                                    The path within the volume from which to select the file.
                                    Must be relative and may not contain the '..' path or start with '..'.
                                  type: string
                                volumeName:
                                  description: The name of the volume mount containing
                                    the env file.
                                  type: string
                              required:
                              - key
                              - path
                              - volumeName
                              type: object
                              x-kubernetes-map-type: atomic
                            resourceFieldRef:
                              description: |-
                                Selects a resource of the container: only resources limits and requests
                                (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                              properties:
                                containerName:
                                  description: 'Container name: required for volumes,
                                    optional for env vars'
                                  type: string
                                divisor:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: Specifies the output format of the
                                    exposed resources, defaults to "1"
                                  maxLength: 64
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                                  x-kubernetes-int-or-string: true
                                resource:
                                  description: 'Required: resource to select'
                                  type: string
                              required:
                              - resource
                              type: object
                              x-kubernetes-map-type: atomic
                            secretKeyRef:
                              description: Selects a key of a secret in the pod's
                                namespace
                              properties:
                                key:
                                  description: The key of the secret to select from.  Must
                                    be a valid secret key.
                                  type: string
                                name:
                                  default: ""
                                  description: |-
                                    Name of the referent.
                                    This field is effectively required, but due to backwards compatibility is
                                    allowed to be empty. Instances of this type with an empty value here are
                                    almost certainly wrong.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                  type: string
                                optional:
                                  description: Specify whether the Secret or its key
                                    must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set value or valueFrom, not both
                        rule: '!(has(self.value) && has(self.valueFrom))'
                    maxItems: 128
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  image:
                    description: Image of the engine.
                    pattern: ^\S+$
                    type: string
                  port:
                    description: Port is where the engine listens.
                    properties:
                      containerPort:
                        description: ContainerPort is its number; 8000 by default.
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                        x-kubernetes-validations:
                        - message: 'choose another port: 15990 belongs to the drain
                            sidecar'
                          rule: self != 15990
                      name:
                        description: Name of the port; http by default.
                        maxLength: 15
                        pattern: ^[a-z](-?[a-z0-9])*$
                        type: string
                    type: object
                  securityContext:
                    description: SecurityContext is the engine's, as in a Pod. The
                      prewarm Job gets it without privileged and added capabilities.
                    properties:
                      allowPrivilegeEscalation:
                        description: |-
                          AllowPrivilegeEscalation controls whether a process can gain more
                          privileges than its parent process. This bool directly controls if
                          the no_new_privs flag will be set on the container process.
                          AllowPrivilegeEscalation is true always when the container is:
                          1) run as Privileged
                          2) has CAP_SYS_ADMIN
                          Note that this field cannot be set when spec.os.name is windows.
                        type: boolean
                      appArmorProfile:
                        description: |-
                          appArmorProfile is the AppArmor options to use by this container. If set, this profile
                          overrides the pod's appArmorProfile.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: |-
                              localhostProfile indicates a profile loaded on the node that should be used.
                              The profile must be preconfigured on the node to work.
                              Must match the loaded name of the profile.
                              Must be set if and only if type is "Localhost".
                            type: string
                          type:
                            description: |-
                              type indicates which kind of AppArmor profile will be applied.
                              Valid options are:
                                Localhost - a profile pre-loaded on the node.
                                RuntimeDefault - the container runtime's default profile.
                                Unconfined - no AppArmor enforcement.
                            type: string
                        required:
                        - type
                        type: object
                      capabilities:
                        description: |-
                          The capabilities to add/drop when running containers.
                          Defaults to the default set of capabilities granted by the container runtime.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          add:
                            description: Added capabilities
                            items:
                              description: Capability represent POSIX capabilities
                                type
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          drop:
                            description: Removed capabilities
                            items:
                              description: Capability represent POSIX capabilities
                                type
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      privileged:
                        description: |-
                          Run container in privileged mode.
                          Processes in privileged containers are essentially equivalent to root on the host.
                          Defaults to false.
                          Note that this field cannot be set when spec.os.name is windows.
                        type: boolean
                      procMount:
                        description: |-
                          procMount denotes the type of proc mount to use for the containers.
                          The default value is Default which uses the container runtime defaults for
                          readonly paths and masked paths.
                          Note that this field cannot be set when spec.os.name is windows.
                        type: string
                      readOnlyRootFilesystem:
                        description: |-
                          Whether this container has a read-only root filesystem.
                          Default is false.
                          Note that this field cannot be set when spec.os.name is windows.
                        type: boolean
                      runAsGroup:
                        description: |-
                          The GID to run the entrypoint of the container process.
                          Uses runtime default if unset.
                          May also be set in PodSecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      runAsNonRoot:
                        description: |-
                          Indicates that the container must run as a non-root user.
                          If true, the Kubelet will validate the image at runtime to ensure that it
                          does not run as UID 0 (root) and fail to start the container if it does.
                          If unset or false, no such validation will be performed.
                          May also be set in PodSecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence.
                        type: boolean
                      runAsUser:
                        description: |-
                          The UID to run the entrypoint of the container process.
                          Defaults to user specified in image metadata if unspecified.
                          May also be set in PodSecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      seLinuxOptions:
                        description: |-
                          The SELinux context to be applied to the container.
                          If unspecified, the container runtime will allocate a random SELinux context for each
                          container.  May also be set in PodSecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          level:
                            description: Level is SELinux level label that applies
                              to the container.
                            type: string
                          role:
                            description: Role is a SELinux role label that applies
                              to the container.
                            type: string
                          type:
                            description: Type is a SELinux type label that applies
                              to the container.
                            type: string
                          user:
                            description: User is a SELinux user label that applies
                              to the container.
                            type: string
                        type: object
                      seccompProfile:
                        description: |-
                          The seccomp options to use by this container. If seccomp options are
                          provided at both the pod & container level, the container options
                          override the pod options.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: |-
                              localhostProfile indicates a profile defined in a file on the node should be used.
                              The profile must be preconfigured on the node to work.
                              Must be a descending path, relative to the kubelet's configured seccomp profile location.
                              Must be set if type is "Localhost". Must NOT be set for any other type.
                            type: string
                          type:
                            description: |-
                              type indicates which kind of seccomp profile will be applied.
                              Valid options are:

                              Localhost - a profile defined in a file on the node should be used.
                              RuntimeDefault - the container runtime default profile should be used.
                              Unconfined - no profile should be applied.
                            type: string
                        required:
                        - type
                        type: object
                      windowsOptions:
                        description: |-
                          The Windows specific settings applied to all containers.
                          If unspecified, the options from the PodSecurityContext will be used.
                          If set in both SecurityContext and PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is linux.
                        properties:
                          gmsaCredentialSpec:
                            description: |-
                              GMSACredentialSpec is where the GMSA admission webhook
                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the
                              GMSA credential spec named by the GMSACredentialSpecName field.
                            type: string
                          gmsaCredentialSpecName:
                            description: GMSACredentialSpecName is the name of the
                              GMSA credential spec to use.
                            type: string
                          hostProcess:
                            description: |-
                              HostProcess determines if a container should be run as a 'Host Process' container.
                              All of a Pod's containers must have the same effective HostProcess value
                              (it is not allowed to have a mix of HostProcess containers and non-HostProcess containers).
                              In addition, if HostProcess is true then HostNetwork must also be set to true.
                            type: boolean
                          runAsUserName:
                            description: |-
                              The UserName in Windows to run the entrypoint of the container process.
                              Defaults to the user specified in image metadata if unspecified.
                              May also be set in PodSecurityContext. If set in both SecurityContext and
                              PodSecurityContext, the value specified in SecurityContext takes precedence.
                            type: string
                        type: object
                    type: object
                  serviceEnv:
                    description: |-
                      ServiceEnv lists the variables that a service may set: whole names, or prefixes that end in *. No prefix covers a
                      variable that selects devices, that loads code, or that the runtime or the operator sets. If unset, services may
                      tune the engine, unless this runtime widens its pods' rights; an empty list allows nothing.
                    items:
                      maxLength: 128
                      pattern: ^([A-Za-z_][A-Za-z0-9_]*[*]?|[*])$
                      type: string
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: set
                  volumeMounts:
                    description: VolumeMounts put the runtime's volumes into the engine.
                    items:
                      description: VolumeMount puts one of the runtime's volumes into
                        the engine's container.
                      properties:
                        mountPath:
                          description: MountPath is where the engine sees it. A mount
                            at /dev/shm takes the place of the operator's own.
                          maxLength: 512
                          type: string
                          x-kubernetes-validations:
                          - message: use an absolute path below /, without '..'
                            rule: self.matches('^(/[^/:]+)+/?$') && !self.matches('/[.][.](/|$)')
                        name:
                          description: Name of the volume.
                          maxLength: 55
                          type: string
                        readOnly:
                          description: ReadOnly keeps the engine from writing there.
                          type: boolean
                        subPath:
                          description: SubPath mounts one file or folder of the volume
                            in place of all of it.
                          type: string
                      required:
                      - mountPath
                      - name
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - mountPath
                    x-kubernetes-list-type: map
                required:
                - image
                type: object
              family:
                default: vllm
                description: Family is the kind of engine. For vllm the operator passes
                  a model's revision as --revision.
                type: string
              health:
                description: Health replaces the default probes, which GET /health.
                properties:
                  liveness:
                    description: Liveness restarts an engine that has died.
                    properties:
                      exec:
                        description: Exec specifies a command to execute in the container.
                        properties:
                          command:
                            description: |-
                              Command is the command line to execute inside the container, the working directory for the
                              command  is root ('/') in the container's filesystem. The command is simply exec'd, it is
                              not run inside a shell, so traditional shell instructions ('|', etc) won't work. To use
                              a shell, you need to explicitly call out to that shell.
                              Exit status of 0 is treated as live/healthy and non-zero is unhealthy.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      failureThreshold:
                        description: |-
                          Minimum consecutive failures for the probe to be considered failed after having succeeded.
                          Defaults to 3. Minimum value is 1.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      grpc:
                        description: GRPC specifies a GRPC HealthCheckRequest.
                        properties:
                          mode:
                            description: |-
                              mode specifies the connection mode for the gRPC health probe.
                              Set to "TLS" to use TLS without certificate verification.
                              Set to "Plaintext" to use a plaintext (insecure) connection explicitly.
                              If not specified, the probe uses a plaintext (insecure) connection.
                            type: string
                          port:
                            description: Port number of the gRPC service. Number must
                              be in the range 1 to 65535.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          service:
                            default: ""
                            description: |-
                              Service is the name of the service to place in the gRPC HealthCheckRequest
                              (see https://github.com/grpc/grpc/blob/master/doc/health-checking.md).

                              If this is not specified, the default behavior is defined by gRPC.
                            type: string
                        required:
                        - port
                        type: object
                      httpGet:
                        description: HTTPGet specifies an HTTP GET request to perform.
                        properties:
                          host:
                            description: |-
                              Host name to connect to, defaults to the pod IP. You probably want to set
                              "Host" in httpHeaders instead.
                            type: string
                          httpHeaders:
                            description: Custom headers to set in the request. HTTP
                              allows repeated headers.
                            items:
                              description: HTTPHeader describes a custom header to
                                be used in HTTP probes
                              properties:
                                name:
                                  description: |-
                                    The header field name.
                                    This will be canonicalized upon output, so case-variant names will be understood as the same header.
                                  type: string
                                value:
                                  description: The header field value
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          path:
                            description: Path to access on the HTTP server.
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              Name or number of the port to access on the container.
                              Number must be in the range 1 to 65535.
                              Name must be an IANA_SVC_NAME.
                            maximum: 2147483647
                            minimum: -2147483648
                            x-kubernetes-int-or-string: true
                          protocol:
                            description: |-
                              Protocol selects the wire protocol for the probe connection.
                              Nil defaults to HTTP/1.1.
                            type: string
                          scheme:
                            description: |-
                              Scheme to use for connecting to the host.
                              Defaults to HTTP.
                            type: string
                        required:
                        - port
                        type: object
                      initialDelaySeconds:
                        description: |-
                          Number of seconds after the container has started before liveness probes are initiated.
                          More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      periodSeconds:
                        description: |-
                          How often (in seconds) to perform the probe.
                          Default to 10 seconds. Minimum value is 1.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      successThreshold:
                        description: |-
                          Minimum consecutive successes for the probe to be considered successful after having failed.
                          Defaults to 1. Must be 1 for liveness and startup. Minimum value is 1.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      tcpSocket:
                        description: TCPSocket specifies a connection to a TCP port.
                        properties:
                          host:
                            description: 'Optional: Host name to connect to, defaults
                              to the pod IP.'
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              Number or name of the port to access on the container.
                              Number must be in the range 1 to 65535.
                              Name must be an IANA_SVC_NAME.
                            maximum: 2147483647
                            minimum: -2147483648
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      terminationGracePeriodSeconds:
                        description: |-
                          Optional duration in seconds the pod needs to terminate gracefully upon probe failure.
                          The grace period is the duration in seconds after the processes running in the pod are sent
                          a termination signal and the time when the processes are forcibly halted with a kill signal.
                          Set this value longer than the expected cleanup time for your process.
                          If this value is nil, the pod's terminationGracePeriodSeconds will be used. Otherwise, this
                          value overrides the value provided by the pod spec.
                          Value must be non-negative integer. The value zero indicates stop immediately via
                          the kill signal (no opportunity to shut down).
                          This is a beta field and requires enabling ProbeTerminationGracePeriod feature gate.
                          Minimum value is 1. spec.terminationGracePeriodSeconds is used if unset.
                        format: int64
                        type: integer
                      timeoutSeconds:
                        description: |-
                          Number of seconds after which the probe times out.
                          Defaults to 1 second. Minimum value is 1.
                          More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                    type: object
                  readiness:
                    description: Readiness decides whether the pod gets requests.
                    properties:
                      exec:
                        description: Exec specifies a command to execute in the container.
                        properties:
                          command:
                            description: |-
                              Command is the command line to execute inside the container, the working directory for the
                              command  is root ('/') in the container's filesystem. The command is simply exec'd, it is
                              not run inside a shell, so traditional shell instructions ('|', etc) won't work. To use
                              a shell, you need to explicitly call out to that shell.
                              Exit status of 0 is treated as live/healthy and non-zero is unhealthy.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      failureThreshold:
                        description: |-
                          Minimum consecutive failures for the probe to be considered failed after having succeeded.
                          Defaults to 3. Minimum value is 1.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      grpc:
                        description: GRPC specifies a GRPC HealthCheckRequest.
                        properties:
                          mode:
                            description: |-
                              mode specifies the connection mode for the gRPC health probe.
                              Set to "TLS" to use TLS without certificate verification.
                              Set to "Plaintext" to use a plaintext (insecure) connection explicitly.
                              If not specified, the probe uses a plaintext (insecure) connection.
                            type: string
                          port:
                            description: Port number of the gRPC service. Number must
                              be in the range 1 to 65535.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          service:
                            default: ""
                            description: |-
                              Service is the name of the service to place in the gRPC HealthCheckRequest
                              (see https://github.com/grpc/grpc/blob/master/doc/health-checking.md).

                              If this is not specified, the default behavior is defined by gRPC.
                            type: string
                        required:
                        - port
                        type: object
                      httpGet:
                        description: HTTPGet specifies an HTTP GET request to perform.
                        properties:
                          host:
                            description: |-
                              Host name to connect to, defaults to the pod IP. You probably want to set
                              "Host" in httpHeaders instead.
                            type: string
                          httpHeaders:
                            description: Custom headers to set in the request. HTTP
                              allows repeated headers.
                            items:
                              description: HTTPHeader describes a custom header to
                                be used in HTTP probes
                              properties:
                                name:
                                  description: |-
                                    The header field name.
                                    This will be canonicalized upon output, so case-variant names will be understood as the same header.
                                  type: string
                                value:
                                  description: The header field value
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          path:
                            description: Path to access on the HTTP server.
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              Name or number of the port to access on the container.
                              Number must be in the range 1 to 65535.
                              Name must be an IANA_SVC_NAME.
                            maximum: 2147483647
                            minimum: -2147483648
                            x-kubernetes-int-or-string: true
                          protocol:
                            description: |-
                              Protocol selects the wire protocol for the probe connection.
                              Nil defaults to HTTP/1.1.
                            type: string
                          scheme:
                            description: |-
                              Scheme to use for connecting to the host.
                              Defaults to HTTP.
                            type: string
                        required:
                        - port
                        type: object
                      initialDelaySeconds:
                        description: |-
                          Number of seconds after the container has started before liveness probes are initiated.
                          More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      periodSeconds:
                        description: |-
                          How often (in seconds) to perform the probe.
                          Default to 10 seconds. Minimum value is 1.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      successThreshold:
                        description: |-
                          Minimum consecutive successes for the probe to be considered successful after having failed.
                          Defaults to 1. Must be 1 for liveness and startup. Minimum value is 1.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      tcpSocket:
                        description: TCPSocket specifies a connection to a TCP port.
                        properties:
                          host:
                            description: 'Optional: Host name to connect to, defaults
                              to the pod IP.'
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              Number or name of the port to access on the container.
                              Number must be in the range 1 to 65535.
                              Name must be an IANA_SVC_NAME.
                            maximum: 2147483647
                            minimum: -2147483648
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      terminationGracePeriodSeconds:
                        description: |-
                          Optional duration in seconds the pod needs to terminate gracefully upon probe failure.
                          The grace period is the duration in seconds after the processes running in the pod are sent
                          a termination signal and the time when the processes are forcibly halted with a kill signal.
                          Set this value longer than the expected cleanup time for your process.
                          If this value is nil, the pod's terminationGracePeriodSeconds will be used. Otherwise, this
                          value overrides the value provided by the pod spec.
                          Value must be non-negative integer. The value zero indicates stop immediately via
                          the kill signal (no opportunity to shut down).
                          This is a beta field and requires enabling ProbeTerminationGracePeriod feature gate.
                          Minimum value is 1. spec.terminationGracePeriodSeconds is used if unset.
                        format: int64
                        type: integer
                      timeoutSeconds:
                        description: |-
                          Number of seconds after which the probe times out.
                          Defaults to 1 second. Minimum value is 1.
                          More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                    type: object
                  startup:
                    description: Startup holds back the others while the model loads.
                      Its failureThreshold is raised to cover the activation timeout.
                    properties:
                      exec:
                        description: Exec specifies a command to execute in the container.
                        properties:
                          command:
                            description: |-
                              Command is the command line to execute inside the container, the working directory for the
                              command  is root ('/') in the container's filesystem. The command is simply exec'd, it is
                              not run inside a shell, so traditional shell instructions ('|', etc) won't work. To use
                              a shell, you need to explicitly call out to that shell.
                              Exit status of 0 is treated as live/healthy and non-zero is unhealthy.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      failureThreshold:
                        description: |-
                          Minimum consecutive failures for the probe to be considered failed after having succeeded.
                          Defaults to 3. Minimum value is 1.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      grpc:
                        description: GRPC specifies a GRPC HealthCheckRequest.
                        properties:
                          mode:
                            description: |-
                              mode specifies the connection mode for the gRPC health probe.
                              Set to "TLS" to use TLS without certificate verification.
                              Set to "Plaintext" to use a plaintext (insecure) connection explicitly.
                              If not specified, the probe uses a plaintext (insecure) connection.
                            type: string
                          port:
                            description: Port number of the gRPC service. Number must
                              be in the range 1 to 65535.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          service:
                            default: ""
                            description: |-
                              Service is the name of the service to place in the gRPC HealthCheckRequest
                              (see https://github.com/grpc/grpc/blob/master/doc/health-checking.md).

                              If this is not specified, the default behavior is defined by gRPC.
                            type: string
                        required:
                        - port
                        type: object
                      httpGet:
                        description: HTTPGet specifies an HTTP GET request to perform.
                        properties:
                          host:
                            description: |-
                              Host name to connect to, defaults to the pod IP. You probably want to set
                              "Host" in httpHeaders instead.
                            type: string
                          httpHeaders:
                            description: Custom headers to set in the request. HTTP
                              allows repeated headers.
                            items:
                              description: HTTPHeader describes a custom header to
                                be used in HTTP probes
                              properties:
                                name:
                                  description: |-
                                    The header field name.
                                    This will be canonicalized upon output, so case-variant names will be understood as the same header.
                                  type: string
                                value:
                                  description: The header field value
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          path:
                            description: Path to access on the HTTP server.
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              Name or number of the port to access on the container.
                              Number must be in the range 1 to 65535.
                              Name must be an IANA_SVC_NAME.
                            maximum: 2147483647
                            minimum: -2147483648
                            x-kubernetes-int-or-string: true
                          protocol:
                            description: |-
                              Protocol selects the wire protocol for the probe connection.
                              Nil defaults to HTTP/1.1.
                            type: string
                          scheme:
                            description: |-
                              Scheme to use for connecting to the host.
                              Defaults to HTTP.
                            type: string
                        required:
                        - port
                        type: object
                      initialDelaySeconds:
                        description: |-
                          Number of seconds after the container has started before liveness probes are initiated.
                          More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      periodSeconds:
                        description: |-
                          How often (in seconds) to perform the probe.
                          Default to 10 seconds. Minimum value is 1.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      successThreshold:
                        description: |-
                          Minimum consecutive successes for the probe to be considered successful after having failed.
                          Defaults to 1. Must be 1 for liveness and startup. Minimum value is 1.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      tcpSocket:
                        description: TCPSocket specifies a connection to a TCP port.
                        properties:
                          host:
                            description: 'Optional: Host name to connect to, defaults
                              to the pod IP.'
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              Number or name of the port to access on the container.
                              Number must be in the range 1 to 65535.
                              Name must be an IANA_SVC_NAME.
                            maximum: 2147483647
                            minimum: -2147483648
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      terminationGracePeriodSeconds:
                        description: |-
                          Optional duration in seconds the pod needs to terminate gracefully upon probe failure.
                          The grace period is the duration in seconds after the processes running in the pod are sent
                          a termination signal and the time when the processes are forcibly halted with a kill signal.
                          Set this value longer than the expected cleanup time for your process.
                          If this value is nil, the pod's terminationGracePeriodSeconds will be used. Otherwise, this
                          value overrides the value provided by the pod spec.
                          Value must be non-negative integer. The value zero indicates stop immediately via
                          the kill signal (no opportunity to shut down).
                          This is a beta field and requires enabling ProbeTerminationGracePeriod feature gate.
                          Minimum value is 1. spec.terminationGracePeriodSeconds is used if unset.
                        format: int64
                        type: integer
                      timeoutSeconds:
                        description: |-
                          Number of seconds after which the probe times out.
                          Defaults to 1 second. Minimum value is 1.
                          More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                    type: object
                type: object
                x-kubernetes-validations:
                - message: 'remove startup.successThreshold: Kubernetes allows only
                    1'
                  rule: '!has(self.startup) || !has(self.startup.successThreshold)
                    || self.startup.successThreshold == 1'
                - message: 'remove liveness.successThreshold: Kubernetes allows only
                    1'
                  rule: '!has(self.liveness) || !has(self.liveness.successThreshold)
                    || self.liveness.successThreshold == 1'
              lifecycle:
                description: Lifecycle is how the engine stops.
                properties:
                  preStopDrain:
                    description: PreStopDrain holds back SIGTERM until running requests
                      have finished. It is on unless set to false.
                    type: boolean
                  terminationGracePeriodSeconds:
                    description: TerminationGracePeriodSeconds is widened where it
                      would not cover the drain.
                    format: int64
                    minimum: 0
                    type: integer
                type: object
              metrics:
                description: Metrics names the engine's metrics where they differ
                  from its family's.
                properties:
                  kvCacheUtil:
                    description: KVCacheUtil is the gauge of KV cache use.
                    type: string
                  path:
                    description: Path of the metrics; /metrics by default.
                    pattern: ^/[-A-Za-z0-9._/]*$
                    type: string
                  port:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Port is a number or the name of the container's port;
                      that port by default.
                    maximum: 2147483647
                    minimum: -2147483648
                    x-kubernetes-int-or-string: true
                  queueDepth:
                    description: QueueDepth is the gauge of waiting requests.
                    type: string
                  running:
                    description: Running is the gauge of running requests.
                    type: string
                  ttft:
                    description: TTFT is the histogram of time to first token.
                    type: string
                type: object
              prewarm:
                description: Prewarm is how weights are fetched from a hub.
                properties:
                  command:
                    description: |-
                      Command runs in the engine's image, without a shell; each word is a template, like an argument. The default calls
                      the hub's own Python client.
                    items:
                      maxLength: 4096
                      type: string
                      x-kubernetes-validations:
                      - message: use only {{.Model.Path}}, {{.Model.Revision}}, {{.Service.Name}}
                          and {{.Service.Namespace}}
                        rule: self.matches('^([^{]|[{][^{]|[{]{2} *[.](Model[.](Path|Revision)|Service[.]Name(space)?)
                          *[}]{2})*[{]?$')
                    maxItems: 64
                    type: array
                type: object
              priority:
                description: Priority decides among the runtimes of one vendor; the
                  highest wins.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              vendor:
                description: Vendor is nvidia, ascend or any other name.
                minLength: 1
                type: string
              volumes:
                description: Volumes are for container.volumeMounts. The prewarm Job
                  gets all but host paths, claims and huge pages.
                items:
                  description: |-
                    Volume is as in a Pod, with the kinds of source that engines need. A ConfigMap, Secret or claim is looked for in the
                    namespace of each service.
                  properties:
                    configMap:
                      description: ConfigMap gives a ConfigMap's keys as files.
                      properties:
                        defaultMode:
                          description: |-
                            defaultMode is optional: mode bits used to set permissions on created files by default.
                            Must be an octal value between 0000 and 0777 or a decimal value between 0 and 511.
                            YAML accepts both octal and decimal values, JSON requires decimal values for mode bits.
                            Defaults to 0644.
                            Directories within the path are not affected by this setting.
                            This might be in conflict with other options that affect the file
                            mode, like fsGroup, and the result can be other mode bits set.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        defaultUser:
                          description: |-
                            defaultUser is Optional: The owner UID of the created files by default.
                            The defaultUser field is only used as a fallback when the item-level user field is unset.
                            (Alpha) This field requires the AtomicWriteVolumeUserFields feature gate to be enabled.
                          format: int64
                          type: integer
                        items:
                          description: |-
                            items if unspecified, each key-value pair in the Data field of the referenced
                            ConfigMap will be projected into the volume as a file whose name is the
                            key and content is the value. If specified, the listed keys will be
                            projected into the specified paths, and unlisted keys will not be
                            present. If a key is specified which is not present in the ConfigMap,
                            the volume setup will error unless it is marked optional. Paths must be
                            relative and may not contain the '..' path or start with '..'.
                          items:
                            description: Maps a string key to a path within a volume.
                            properties:
                              key:
                                description: key is the key to project.
                                type: string
                              mode:
                                description: |-
                                  mode is Optional: mode bits used to set permissions on this file.
                                  Must be an octal value between 0000 and 0777 or a decimal value between 0 and 511.
                                  YAML accepts both octal and decimal values, JSON requires decimal values for mode bits.
                                  If not specified, the volume defaultMode will be used.
                                  This might be in conflict with other options that affect the file
                                  mode, like fsGroup, and the result can be other mode bits set.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              path:
                                description: |-
                                  path is the relative path of the file to map the key to.
                                  May not be an absolute path.
                                  May not contain the path element '..'.
                                  May not start with the string '..'.
                                type: string
                              user:
                                description: |-
                                  user is Optional: The owner UID of the created file.
                                  If specified, the item-level user field takes precedence over defaultUser.
                                  (Alpha) This field requires the AtomicWriteVolumeUserFields feature gate to be enabled.
                                format: int64
                                type: integer
                            required:
                            - key
                            - path
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        name:
                          default: ""
                          description: |-
                            Name of the referent.
                            This field is effectively required, but due to backwards compatibility is
                            allowed to be empty. Instances of this type with an empty value here are
                            almost certainly wrong.
                            More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                          type: string
                        optional:
                          description: optional specify whether the ConfigMap or its
                            keys must be defined
                          type: boolean
                      type: object
                      x-kubernetes-map-type: atomic
                    emptyDir:
                      description: EmptyDir lasts as long as the pod.
                      properties:
                        medium:
                          description: |-
                            medium represents what type of storage medium should back this directory.
                            The default is "" which means to use the node's default medium.
                            Must be an empty string (default) or Memory.
                            More info: https://kubernetes.io/docs/concepts/storage/volumes#emptydir
                          type: string
                        mode:
                          description: |-
                            mode specifies the permission bits for the emptyDir directory, in numeric
                            notation (e.g., 0755, 01777). Must be a value between 0000 and 01777.
                            If not specified, defaults to 0777.
                            This might be in conflict with other options that affect the file
                            mode, like fsGroup. If fsGroup is specified, the fsGroup permissions
                            will override the mode specified here.
                            This field has no effect on Windows.
                            This field is alpha and requires EmptyDirVolumeMode featuregate to be enabled.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        sizeLimit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            sizeLimit is the total amount of local storage required for this EmptyDir volume.
                            The size limit is also applicable for memory medium.
                            The maximum usage on memory medium EmptyDir would be the minimum value between
                            the SizeLimit specified here and the sum of memory limits of all containers in a pod.
                            The default is nil which means that the limit is undefined.
                            More info: https://kubernetes.io/docs/concepts/storage/volumes#emptydir
                          maxLength: 64
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                          x-kubernetes-int-or-string: true
                      type: object
                    hostPath:
                      description: HostPath is a path of the node.
                      properties:
                        path:
                          description: |-
                            path of the directory on the host.
                            If the path is a symlink, it will follow the link to the real path.
                            More info: https://kubernetes.io/docs/concepts/storage/volumes#hostpath
                          type: string
                        type:
                          description: |-
                            type for HostPath Volume
                            Defaults to ""
                            More info: https://kubernetes.io/docs/concepts/storage/volumes#hostpath
                          type: string
                      required:
                      - path
                      type: object
                    name:
                      description: Name is what container.volumeMounts calls it. In
                        the pod it has the prefix "runtime-".
                      maxLength: 55
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    persistentVolumeClaim:
                      description: PersistentVolumeClaim is a claim that already exists.
                      properties:
                        claimName:
                          description: |-
                            claimName is the name of a PersistentVolumeClaim in the same namespace as the pod using this volume.
                            More info: https://kubernetes.io/docs/concepts/storage/persistent-volumes#persistentvolumeclaims
                          type: string
                        readOnly:
                          description: |-
                            readOnly Will force the ReadOnly setting in VolumeMounts.
                            Default false.
                          type: boolean
                      required:
                      - claimName
                      type: object
                    secret:
                      description: Secret gives a Secret's keys as files.
                      properties:
                        defaultMode:
                          description: |-
                            defaultMode is Optional: mode bits used to set permissions on created files by default.
                            Must be an octal value between 0000 and 0777 or a decimal value between 0 and 511.
                            YAML accepts both octal and decimal values, JSON requires decimal values
                            for mode bits. Defaults to 0644.
                            Directories within the path are not affected by this setting.
                            This might be in conflict with other options that affect the file
                            mode, like fsGroup, and the result can be other mode bits set.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        defaultUser:
                          description: |-
                            defaultUser is Optional: The owner UID of the created files by default.
                            The defaultUser field is only used as a fallback when the item-level user field is unset.
                            (Alpha) This field requires the AtomicWriteVolumeUserFields feature gate to be enabled.
                          format: int64
                          type: integer
                        items:
                          description: |-
                            items If unspecified, each key-value pair in the Data field of the referenced
                            Secret will be projected into the volume as a file whose name is the
                            key and content is the value. If specified, the listed keys will be
                            projected into the specified paths, and unlisted keys will not be
                            present. If a key is specified which is not present in the Secret,
                            the volume setup will error unless it is marked optional. Paths must be
                            relative and may not contain the '..' path or start with '..'.
                          items:
                            description: Maps a string key to a path within a volume.
                            properties:
                              key:
                                description: key is the key to project.
                                type: string
                              mode:
                                description: |-
                                  mode is Optional: mode bits used to set permissions on this file.
                                  Must be an octal value between 0000 and 0777 or a decimal value between 0 and 511.
                                  YAML accepts both octal and decimal values, JSON requires decimal values for mode bits.
                                  If not specified, the volume defaultMode will be used.
                                  This might be in conflict with other options that affect the file
                                  mode, like fsGroup, and the result can be other mode bits set.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              path:
                                description: |-
                                  path is the relative path of the file to map the key to.
                                  May not be an absolute path.
                                  May not contain the path element '..'.
                                  May not start with the string '..'.
                                type: string
                              user:
                                description: |-
                                  user is Optional: The owner UID of the created file.
                                  If specified, the item-level user field takes precedence over defaultUser.
                                  (Alpha) This field requires the AtomicWriteVolumeUserFields feature gate to be enabled.
                                format: int64
                                type: integer
                            required:
                            - key
                            - path
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        optional:
                          description: optional field specify whether the Secret or
                            its keys must be defined
                          type: boolean
                        secretName:
                          description: |-
                            secretName is the name of the secret in the pod's namespace to use.
                            More info: https://kubernetes.io/docs/concepts/storage/volumes#secret
                          type: string
                      type: object
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of hostPath, emptyDir, configMap, secret
                      and persistentVolumeClaim
                    rule: '[has(self.hostPath), has(self.emptyDir), has(self.configMap),
                      has(self.secret), has(self.persistentVolumeClaim)].exists_one(set,
                      set)'
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            required:
            - accelerator
            - container
            - vendor
            type: object
            x-kubernetes-validations:
            - message: set metrics.port to a port number, or to the name of container.port
              rule: '!has(self.metrics) || !has(self.metrics.port) || (type(self.metrics.port)
                == string ? self.metrics.port == (has(self.container.port) && has(self.container.port.name)
                ? self.container.port.name : ''http'') : self.metrics.port > 0 &&
                self.metrics.port < 65536)'
            - message: container.volumeMounts names a volume that is not in volumes
              rule: '!has(self.container.volumeMounts) || self.container.volumeMounts.all(m,
                has(self.volumes) && self.volumes.exists(v, v.name == m.name))'
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'shorten the name to 63 characters or fewer: it becomes a label
            value'
          rule: self.metadata.name.size() <= 63
    served: true
    storage: true
    subresources: {}

---
# Source: assay/crds/serving.noctaya.io_llmservices.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: llmservices.serving.noctaya.io
spec:
  group: serving.noctaya.io
  names:
    categories:
    - assay
    kind: LLMService
    listKind: LLMServiceList
    plural: llmservices
    shortNames:
    - llms
    singular: llmservice
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.replicas
      name: Replicas
      type: integer
    - jsonPath: .status.resolvedRuntime
      name: Runtime
      type: string
    - jsonPath: .status.devices
      name: Devices
      type: integer
    - jsonPath: .status.nodes
      name: Nodes
      type: string
    - jsonPath: .status.waitingRequests
      name: Waiting
      type: integer
    - jsonPath: .status.conditions[?(@.type=="WaitingForDevice")].reason
      name: Shortage
      type: string
    - jsonPath: .status.conditions[?(@.type=="AutoscalingReady")].status
      name: Autoscaling
      type: string
    - jsonPath: .spec.model.source.uri
      name: Model
      priority: 1
      type: string
    - jsonPath: .status.endpointURL
      name: URL
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: LLMService serves one model behind an OpenAI-compatible endpoint,
          and gives its accelerators back when idle.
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
            description: Spec is the model to serve and how to scale it.
            properties:
              cache:
                default: {}
                description: Cache is where downloaded weights are kept between starts.
                properties:
                  prewarm:
                    description: Prewarm fetches the weights in a Job that holds no
                      accelerator. No backend starts before it has finished.
                    type: boolean
                  size:
                    anyOf:
                    - type: integer
                    - type: string
                    default: 50Gi
                    description: Size of the claim. Raising it expands the claim where
                      the storage class allows.
                    maxLength: 64
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: use a quantity above zero, such as 50Gi
                      rule: 'type(self) == string ? quantity(self).isGreaterThan(quantity(''0''))
                        : self > 0'
                  storageClassName:
                    description: StorageClassName of the claim; the cluster's default
                      if unset.
                    type: string
                  strategy:
                    default: NodeLocalPVC
                    description: |-
                      Strategy is NodeLocalPVC (a ReadWriteOnce claim), SharedPVC (ReadWriteMany), HostPath (a folder on each node) or
                      None (weights are fetched at every start).
                    enum:
                    - NodeLocalPVC
                    - SharedPVC
                    - HostPath
                    - None
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'prewarm needs a cache to fill: choose another strategy
                    or remove prewarm'
                  rule: '!(has(self.prewarm) && self.prewarm && self.strategy == ''None'')'
                - message: 'remove storageClassName: it applies to NodeLocalPVC and
                    SharedPVC only'
                  rule: '!has(self.storageClassName) || self.strategy.endsWith(''PVC'')'
              endpoint:
                default: {}
                description: Endpoint configures the gateway.
                properties:
                  allowedOrigins:
                    description: AllowedOrigins are the origins, such as https://chat.example,
                      whose pages may call the service. * is all.
                    items:
                      maxLength: 300
                      pattern: ^(\*|[A-Za-z][A-Za-z0-9+.-]*://[-A-Za-z0-9._:\[\]]+)$
                      type: string
                    maxItems: 64
                    type: array
                  authentication:
                    description: Authentication makes clients present a bearer key.
                    properties:
                      secretRef:
                        description: SecretRef is where the key is kept. A new value
                          takes effect without a restart.
                        properties:
                          key:
                            default: api-key
                            description: Key within the Secret.
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of the Secret.
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - secretRef
                    type: object
                  coldStart:
                    default: {}
                    description: ColdStart is what a request meets while no backend
                      is ready.
                    properties:
                      heartbeatInterval:
                        default: 10s
                        description: HeartbeatInterval is the time between SSE comments
                          on a held stream.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: use a duration above zero and up to 720h, such
                            as 30s or 5m
                          rule: self.matches('^([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+$')
                            && duration(self) > duration('0s') && duration(self) <=
                            duration('720h')
                      mode:
                        default: keepalive
                        description: Mode is keepalive (hold the request) or reject
                          (503 with Retry-After). Both wake the backend.
                        enum:
                        - keepalive
                        - reject
                        type: string
                    type: object
                  maxQueue:
                    default: 100
                    description: MaxQueue is the most requests that one gateway replica
                      admits at a time; more get 429.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  maxRequestsPerBackend:
                    description: |-
                      MaxRequestsPerBackend is the most requests that one gateway replica gives one backend at a time. More wait in
                      the gateway, for whichever backend has room first. By default there is no limit.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  openAICompatible:
                    default: true
                    description: OpenAICompatible tells readers of the object what
                      the engine speaks. It changes nothing.
                    type: boolean
                  replicas:
                    default: 1
                    description: Replicas is the number of gateway pods.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  resources:
                    description: Resources are the gateway container's own.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of resources, defined in spec.resourceClaims,
                          that are used by this container.

                          This field depends on the
                          DynamicResourceAllocation feature gate.

                          This field is immutable. It can only be set for containers.
                        items:
                          description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                          properties:
                            name:
                              description: |-
                                Name must match the name of one entry in pod.spec.resourceClaims of
                                the Pod where this field is used. It makes that resource available
                                inside a container.
                              type: string
                            request:
                              description: |-
                                Request is the name chosen for a request in the referenced claim.
                                If empty, everything from the claim is made available, otherwise
                                only the result of this request.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          maxLength: 64
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Limits describes the maximum amount of compute resources allowed.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          maxLength: 64
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Requests describes the minimum amount of compute resources required.
                          If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                          otherwise to an implementation-defined value. Requests cannot exceed Limits.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                    type: object
                  responseTimeout:
                    description: |-
                      ResponseTimeout is how long an engine may take to send the first content of a response; 10m by default.
                      A response that is not streamed has no content until it is complete.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: use a duration above zero and up to 720h, such as 30s
                        or 5m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+$')
                        && duration(self) > duration('0s') && duration(self) <= duration('720h')
                  routing:
                    description: |-
                      Routing is conversation (the default) or least-loaded. With conversation, each turn goes to the backend that
                      served the turn before, and so may have its history cached, unless that one is much busier than the rest.
                    enum:
                    - conversation
                    - least-loaded
                    type: string
                  stallTimeout:
                    description: StallTimeout is how long an engine that has begun
                      a response may then send nothing; 2m by default.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: use a duration above zero and up to 720h, such as 30s
                        or 5m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+$')
                        && duration(self) > duration('0s') && duration(self) <= duration('720h')
                type: object
              env:
                description: |-
                  Env is added to the environment of the engine and of the prewarm Job. The runtime's container.serviceEnv decides
                  which names are allowed.
                items:
                  description: |-
                    ServiceEnvVar is an environment variable that a service gives its engine. The runtime decides which names it may
                    have: see [Container.ServiceEnv].
                  properties:
                    name:
                      description: Name of the variable.
                      maxLength: 128
                      pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                      type: string
                    value:
                      description: Value is as in a Pod. It is no template.
                      maxLength: 4096
                      type: string
                    valueFrom:
                      description: ValueFrom takes the value from the service's namespace.
                      properties:
                        configMapKeyRef:
                          description: ConfigMapKeyRef is a key of a ConfigMap.
                          properties:
                            key:
                              description: |-
                                The key to select from the ConfigMap's Data field.
                                Keys in the BinaryData field are not currently propagated to container env vars.
                              type: string
                            name:
                              default: ""
                              description: |-
                                Name of the referent.
                                This field is effectively required, but due to backwards compatibility is
                                allowed to be empty. Instances of this type with an empty value here are
                                almost certainly wrong.
                                More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                              type: string
                            optional:
                              description: Specify whether the ConfigMap or its key
                                must be defined
                              type: boolean
                          required:
                          - key
                          type: object
                          x-kubernetes-map-type: atomic
                        secretKeyRef:
                          description: SecretKeyRef is a key of a Secret.
                          properties:
                            key:
                              description: The key of the secret to select from.  Must
                                be a valid secret key.
                              type: string
                            name:
                              default: ""
                              description: |-
                                Name of the referent.
                                This field is effectively required, but due to backwards compatibility is
                                allowed to be empty. Instances of this type with an empty value here are
                                almost certainly wrong.
                                More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                              type: string
                            optional:
                              description: Specify whether the Secret or its key must
                                be defined
                              type: boolean
                          required:
                          - key
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of secretKeyRef and configMapKeyRef
                        rule: has(self.secretKeyRef) != has(self.configMapKeyRef)
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set value or valueFrom, not both
                    rule: '!(has(self.value) && has(self.valueFrom))'
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              imagePullSecrets:
                description: ImagePullSecrets apply to every pod of the service.
                items:
                  description: |-
                    LocalObjectReference contains enough information to let you locate the
                    referenced object inside the same namespace.
                  properties:
                    name:
                      default: ""
                      description: |-
                        Name of the referent.
                        This field is effectively required, but due to backwards compatibility is
                        allowed to be empty. Instances of this type with an empty value here are
                        almost certainly wrong.
                        More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                      type: string
                  type: object
                  x-kubernetes-map-type: atomic
                type: array
              model:
                description: Model is what to serve.
                properties:
                  source:
                    description: Source is where the weights come from.
                    properties:
                      revision:
                        description: Revision pins the hub's branch, tag or commit.
                        maxLength: 128
                        type: string
                        x-kubernetes-validations:
                        - message: write a branch, tag or commit, with only letters,
                            digits, dots, dashes, slashes and underscores
                          rule: self.matches('^[A-Za-z0-9][A-Za-z0-9._/-]*$')
                      secretRef:
                        description: |-
                          SecretRef names a Secret: of type kubernetes.io/dockerconfigjson for oci://, else with the hub's token under the
                          key "token".
                        properties:
                          name:
                            default: ""
                            description: |-
                              Name of the referent.
                              This field is effectively required, but due to backwards compatibility is
                              allowed to be empty. Instances of this type with an empty value here are
                              almost certainly wrong.
                              More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                            type: string
                        type: object
                        x-kubernetes-map-type: atomic
                        x-kubernetes-validations:
                        - message: set the Secret's name
                          rule: has(self.name) && self.name != ''
                      uri:
                        description: URI is hf://org/name (or huggingface://), modelscope://org/name,
                          pvc://claim[/path] or oci://repo@sha256:digest.
                        maxLength: 512
                        type: string
                        x-kubernetes-validations:
                        - message: 'unknown scheme: start with hf://, huggingface://,
                            modelscope://, pvc:// or oci://'
                          rule: self.matches('^(hf|huggingface|modelscope|pvc|oci)://')
                        - message: write a hub model as SCHEME://org/name, with only
                            letters, digits, dots, dashes and underscores
                          rule: '!self.matches(''^(hf|huggingface|modelscope)://'')
                            || self.matches(''^[a-z]+://[A-Za-z0-9][A-Za-z0-9._-]*(/[A-Za-z0-9_][A-Za-z0-9._-]*)?$'')'
                        - message: write pvc://claim or pvc://claim/path, with only
                            letters, digits, dots, dashes and underscores, and no
                            '..'
                          rule: '!self.startsWith(''pvc://'') || (self.matches(''^pvc://[a-z0-9]([-a-z0-9.]*[a-z0-9])?(/[A-Za-z0-9._-]+)*/?$'')
                            && !self.matches(''/[.][.](/|$)''))'
                        - message: 'pin the model by digest, as oci://repo@sha256:DIGEST:
                            a tag can move'
                          rule: '!self.startsWith(''oci://'') || self.matches(''^oci://[a-z0-9][a-z0-9._:/-]*(:[A-Za-z0-9._-]+)?@sha256:[a-f0-9]{64}$'')'
                    required:
                    - uri
                    type: object
                    x-kubernetes-validations:
                    - message: 'remove revision: it applies to hf:// and modelscope://
                        only'
                      rule: '!has(self.revision) || !(self.uri.startsWith(''pvc://'')
                        || self.uri.startsWith(''oci://''))'
                    - message: 'remove secretRef: a pvc:// model needs no credentials'
                      rule: '!has(self.secretRef) || !self.uri.startsWith(''pvc://'')'
                required:
                - source
                type: object
              nodeSelector:
                additionalProperties:
                  type: string
                description: NodeSelector is added to the runtime's, and wins where
                  both set a key.
                type: object
              priorityClassName:
                description: |-
                  PriorityClassName is that of the backend pods. Among services that wait for a device, a higher priority is served
                  first. Unless the class has preemptionPolicy Never, the scheduler also evicts pods of a lower priority for them.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: 'the system- priority classes are for the cluster''s own
                    pods: use another'
                  rule: '!self.startsWith(''system-'')'
              resources:
                description: Resources are those of one backend replica.
                properties:
                  accelerators:
                    description: Accelerators is the number of whole devices. It is
                      1 unless set here, in limits, or by a hardware profile.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  cpu:
                    anyOf:
                    - type: integer
                    - type: string
                    description: CPU is the CPU request.
                    maxLength: 64
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: use a quantity above zero, such as 4 or 500m
                      rule: 'type(self) == string ? quantity(self).isGreaterThan(quantity(''0''))
                        : self > 0'
                  limits:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      maxLength: 64
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                      x-kubernetes-int-or-string: true
                    description: Limits are as in a Pod.
                    maxProperties: 12
                    type: object
                    x-kubernetes-validations:
                    - message: use quantities of zero or more
                      rule: 'self.all(k, type(self[k]) == string ? !self[k].startsWith(''-'')
                        : self[k] >= 0)'
                  memory:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Memory is both the memory request and the limit.
                    maxLength: 64
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: use a quantity above zero, such as 32Gi
                      rule: 'type(self) == string ? quantity(self).isGreaterThan(quantity(''0''))
                        : self > 0'
                  requests:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      maxLength: 64
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,2}))?$
                      x-kubernetes-int-or-string: true
                    description: Requests are as in a Pod.
                    maxProperties: 12
                    type: object
                    x-kubernetes-validations:
                    - message: use quantities of zero or more
                      rule: 'self.all(k, type(self[k]) == string ? !self[k].startsWith(''-'')
                        : self[k] >= 0)'
                type: object
                x-kubernetes-validations:
                - message: set resources.cpu or resources.requests.cpu, not both
                  rule: '!has(self.cpu) || !has(self.requests) || !(''cpu'' in self.requests)'
                - message: set resources.memory or memory under requests and limits,
                    not both
                  rule: '!has(self.memory) || !((has(self.requests) && ''memory''
                    in self.requests) || (has(self.limits) && ''memory'' in self.limits))'
                - message: 'a request is above its limit: lower the request or raise
                    the limit'
                  rule: '!has(self.requests) || !has(self.limits) || self.requests.all(k,
                    !(k in self.limits) || (type(self.requests[k]) == string ? quantity(self.requests[k])
                    : quantity(''0'').add(self.requests[k])).compareTo((type(self.limits[k])
                    == string ? quantity(self.limits[k]) : quantity(''0'').add(self.limits[k])))
                    <= 0)'
                - message: 'make the request and the limit equal: Kubernetes demands
                    it of extended resources and hugepages'
                  rule: '!has(self.requests) || !has(self.limits) || self.requests.all(k,
                    k in [''cpu'', ''memory'', ''ephemeral-storage''] || !(k in self.limits)
                    || (type(self.requests[k]) == string ? quantity(self.requests[k])
                    : quantity(''0'').add(self.requests[k])).compareTo((type(self.limits[k])
                    == string ? quantity(self.limits[k]) : quantity(''0'').add(self.limits[k])))
                    >= 0)'
                - message: 'resources.cpu is above limits.cpu: lower it or raise the
                    limit'
                  rule: '!has(self.cpu) || !has(self.limits) || !(''cpu'' in self.limits)
                    || (type(self.cpu) == string ? quantity(self.cpu) : quantity(''0'').add(self.cpu)).compareTo((type(self.limits[''cpu''])
                    == string ? quantity(self.limits[''cpu'']) : quantity(''0'').add(self.limits[''cpu''])))
                    <= 0'
              runtime:
                description: Runtime chooses the InferenceRuntime.
                properties:
                  argsOverride:
                    description: ArgsOverride is appended, as written, to the runtime's
                      arguments.
                    items:
                      type: string
                    type: array
                  name:
                    description: Name of the InferenceRuntime.
                    maxLength: 63
                    minLength: 1
                    type: string
                  selector:
                    description: Selector picks by vendor instead.
                    properties:
                      vendor:
                        description: |-
                          Vendor lists vendors in order of preference, in any letter case. The first that has a runtime is used, and of its
                          runtimes the one with the highest priority. A tie is an error.
                        items:
                          type: string
                        minItems: 1
                        type: array
                    required:
                    - vendor
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set exactly one of runtime.name and runtime.selector
                  rule: has(self.name) != has(self.selector)
              scaling:
                default: {}
                description: Scaling bounds the replicas and times their coming and
                  going.
                properties:
                  activationTimeout:
                    default: 5m
                    description: ActivationTimeout is the longest that a request waits
                      for a cold backend.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: use a duration above zero and up to 720h, such as 30s
                        or 5m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+$')
                        && duration(self) > duration('0s') && duration(self) <= duration('720h')
                  drainTimeout:
                    default: 2m
                    description: DrainTimeout is the longest that a terminating pod
                      may spend finishing its requests.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: use a duration above zero and up to 720h, such as 30s
                        or 5m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+$')
                        && duration(self) > duration('0s') && duration(self) <= duration('720h')
                  externalScaler:
                    description: ExternalScaler configures the connection from KEDA
                      in external-push mode.
                    properties:
                      tls:
                        description: TLS turns on mutual TLS.
                        properties:
                          authenticationRef:
                            description: AuthenticationRef gives KEDA its caCert,
                              tlsClientCert and tlsClientKey.
                            properties:
                              kind:
                                default: TriggerAuthentication
                                description: Kind of the object.
                                enum:
                                - TriggerAuthentication
                                - ClusterTriggerAuthentication
                                type: string
                              name:
                                description: Name of the object.
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                          serverSecretName:
                            description: |-
                              ServerSecretName names a Secret with the gateway's tls.crt and tls.key, and the ca.crt that signed KEDA's
                              certificate.
                            minLength: 1
                            type: string
                        required:
                        - authenticationRef
                        - serverSecretName
                        type: object
                    type: object
                  holdTime:
                    description: |-
                      HoldTime is how long a backend keeps its device after it has loaded, and after a request, while another service
                      waits. Without it, the operator's --hold-time applies, which by default is twice the time that the load took.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: use a duration from 0s to 720h, such as 30s or 5m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+$')
                        && duration(self) <= duration('720h')
                  max:
                    default: 1
                    description: Max is the most backend replicas.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  metric:
                    default: queueDepth
                    description: 'Metric is what Target counts: queueDepth, the requests
                      that the gateway has admitted.'
                    enum:
                    - queueDepth
                    type: string
                  min:
                    default: 0
                    description: Min is the fewest backend replicas. At 0 an idle
                      service holds no accelerator.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  scaleDownStabilization:
                    default: 5m
                    description: ScaleDownStabilization is how long demand must stay
                      low before replicas are removed.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: use a duration above zero and up to 720h, such as 30s
                        or 5m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+$')
                        && duration(self) > duration('0s') && duration(self) <= duration('720h')
                  scalerMode:
                    default: external-push
                    description: ScalerMode is external-push (the gateway tells KEDA
                      at once) or metrics-api (KEDA polls the gateway).
                    enum:
                    - external-push
                    - metrics-api
                    type: string
                  target:
                    default: 10
                    description: Target is the number of admitted requests that one
                      replica should carry.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  timeSlice:
                    description: |-
                      TimeSlice is how long the last replica of this service may stay busy while another service waits for a device.
                      It counts from when the replica became ready. Without it, the operator's --time-slice applies. By default, the
                      replica yields only when the other service would otherwise reach its activation timeout.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: use a duration above zero and up to 720h, such as 30s
                        or 5m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+$')
                        && duration(self) > duration('0s') && duration(self) <= duration('720h')
                  yield:
                    description: |-
                      Yield lets the operator release this service's backends when another service waits for a device. It is true unless
                      set to false. The service never goes below Min for it.
                    type: boolean
                type: object
                x-kubernetes-validations:
                - message: 'scaling.min is above scaling.max (1 by default): lower
                    min or raise max'
                  rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                - message: externalScaler.tls needs scalerMode external-push
                  rule: '!has(self.externalScaler) || !has(self.externalScaler.tls)
                    || self.scalerMode == ''external-push'''
                - message: 'scaling.timeSlice has no effect with yield: false; remove
                    one of them'
                  rule: '!has(self.timeSlice) || !has(self.yield) || self.yield'
                - message: 'scaling.holdTime has no effect with yield: false; remove
                    one of them'
                  rule: '!has(self.holdTime) || !has(self.yield) || self.yield'
              tolerations:
                description: Tolerations are added to the runtime's.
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
            required:
            - model
            - runtime
            type: object
            x-kubernetes-validations:
            - message: 'remove cache.prewarm: a pvc:// model is already in the cluster'
              rule: '!(has(self.cache) && has(self.cache.prewarm) && self.cache.prewarm
                && self.model.source.uri.startsWith(''pvc://''))'
          status:
            description: Status is what the operator last observed.
            properties:
              conditions:
                description: Conditions are Ready, Degraded, AutoscalingReady and,
                  while it is true, WaitingForDevice.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              devices:
                description: Devices is how many the backends hold, whether they load,
                  serve or drain.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              endpointURL:
                description: EndpointURL is the base URL for OpenAI clients inside
                  the cluster.
                type: string
              loadBegan:
                description: LoadBegan is when that engine started.
                format: date-time
                type: string
              loadTime:
                description: LoadTime is how long the last backend took from the start
                  of its engine until it was ready.
                type: string
              nodes:
                description: Nodes are those of the backends, with commas between
                  them.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              phase:
                description: Phase sums up the conditions. ScaledToZero means that
                  no backend pod is left, not even a terminating one.
                enum:
                - Pending
                - Loading
                - Ready
                - ScaledToZero
                - Degraded
                type: string
              replicas:
                description: Replicas is the number of ready backends.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              resolvedRuntime:
                description: ResolvedRuntime is the InferenceRuntime in use.
                type: string
              servedModels:
                description: ServedModels are the names that clients may send as the
                  model, as far as the engine's arguments tell.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              waitingRequests:
                description: WaitingRequests is how many requests wait because no
                  backend is ready.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'shorten the name to 54 characters or fewer: the names of its children
            add up to 9'
          rule: self.metadata.name.size() <= 54
        - message: 'start the name with a letter and use only lower-case letters,
            digits and dashes: it also names a Service'
          rule: self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: assay/templates/deployment.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: assay-operator
  namespace: "assay-system"
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: assay-operator
---
# Source: assay/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: assay-operator
  namespace: "assay-system"
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
---
# Source: assay/templates/webhook.yaml
# The operator fills this Secret, and writes its authority into the two configurations.
apiVersion: v1
kind: Secret
metadata:
  name: assay-webhook-certificate
  namespace: "assay-system"
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
---
# Source: assay/templates/profile-crd.yaml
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


---
# Source: assay/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: assay-operator
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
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
  - apiGroups: [infrastructure.opendatahub.io]
    resources: [hardwareprofiles]
    verbs: [get]
  - apiGroups: [serving.kserve.io]
    resources: [llminferenceserviceconfigs]
    verbs: [get]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [assay-hardware-profiles]
    verbs: [list, watch, update]
---
# Source: assay/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: assay-operator
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: assay-operator}
subjects:
  - {kind: ServiceAccount, name: assay-operator, namespace: "assay-system"}
---
# Source: assay/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: assay-operator
  namespace: "assay-system"
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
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
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [assay-webhook-certificate]
    verbs: [list, watch, update]
---
# Source: assay/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: assay-operator
  namespace: "assay-system"
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: assay-operator}
subjects:
  - {kind: ServiceAccount, name: assay-operator, namespace: "assay-system"}

---
# Source: assay/templates/deployment.yaml
apiVersion: v1
kind: Service
metadata:
  name: assay-operator
  namespace: "assay-system"
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: assay-operator
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}

---
# Source: assay/templates/webhook.yaml
apiVersion: v1
kind: Service
metadata:
  name: assay-webhook
  namespace: "assay-system"
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: assay-operator
  ports:
    - {name: webhook, port: 9443, targetPort: webhook}
---
# Source: assay/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: assay-operator
  namespace: "assay-system"
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: assay-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: assay-operator
        app.kubernetes.io/part-of: assay
        app.kubernetes.io/version: "0.1.0"
    spec:
      serviceAccountName: assay-operator
      enableServiceLinks: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: assay-operator
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: "registry.example/assay-operator:dev"
          args:
            - --namespace=assay-system
            - --operator-image=registry.example/assay-operator:dev
            - --gateway-image=registry.example/assay-gateway:dev
            - --leader-elect
            - --metrics-address=:8080
            - --health-address=:8081
            - --webhook-address=:9443
            - --kserve-namespace=kserve
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
            - {name: webhook, containerPort: 9443}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 10
            timeoutSeconds: 3
            failureThreshold: 6
          # Lets the webhook's Service drop this pod before it stops listening.
          lifecycle:
            preStop:
              sleep: {seconds: 2}
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
# Source: assay/templates/webhook.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  # Sorts before KServe's configurations, whose defaults would otherwise pass for the user's values.
  name: assay-hardware-profiles
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
webhooks:
  - name: hardware-profiles.serving.noctaya.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 10
    clientConfig:
      service:
        name: assay-webhook
        namespace: "assay-system"
        port: 9443
        path: /mutate-workload
    rules:
      - apiGroups: [serving.noctaya.io]
        apiVersions: [v1alpha1]
        resources: [llmservices]
        operations: [CREATE, UPDATE]
      - apiGroups: [serving.kserve.io]
        apiVersions: [v1beta1]
        resources: [inferenceservices]
        operations: [CREATE, UPDATE]
      - apiGroups: [serving.kserve.io]
        apiVersions: [v1alpha1, v1alpha2]
        resources: [llminferenceservices]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: names-or-drops-a-profile
        expression: >-
          [object, oldObject].exists(o, o != null && has(o.metadata.annotations) &&
          'opendatahub.io/hardware-profile-name' in o.metadata.annotations)
      - name: is-not-being-deleted
        expression: oldObject == null || !has(oldObject.metadata.deletionTimestamp)
---
# Source: assay/templates/webhook.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  # Sorts before KServe's configurations, whose defaults would otherwise pass for the user's values.
  name: assay-hardware-profiles
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
webhooks:
  - name: hardware-profiles.serving.noctaya.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 10
    clientConfig:
      service:
        name: assay-webhook
        namespace: "assay-system"
        port: 9443
        path: /validate-workload
    rules:
      - apiGroups: [serving.noctaya.io]
        apiVersions: [v1alpha1]
        resources: [llmservices]
        operations: [CREATE, UPDATE]
      - apiGroups: [serving.kserve.io]
        apiVersions: [v1beta1]
        resources: [inferenceservices]
        operations: [CREATE, UPDATE]
      - apiGroups: [serving.kserve.io]
        apiVersions: [v1alpha1, v1alpha2]
        resources: [llminferenceservices]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: names-or-drops-a-profile
        expression: >-
          [object, oldObject].exists(o, o != null && has(o.metadata.annotations) &&
          'opendatahub.io/hardware-profile-name' in o.metadata.annotations)
      - name: is-not-being-deleted
        expression: oldObject == null || !has(oldObject.metadata.deletionTimestamp)

---
# Source: assay/templates/gateway-policy.yaml
# A gateway may patch its service's pods, to set two annotations. A Role cannot name fields, so this does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: assay-gateways
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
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
# Source: assay/templates/gateway-policy.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: assay-gateways
  labels:
    app.kubernetes.io/name: assay-operator
    app.kubernetes.io/part-of: assay
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: assay-gateways
  validationActions: [Deny]
