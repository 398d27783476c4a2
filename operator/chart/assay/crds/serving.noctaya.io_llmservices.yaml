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
