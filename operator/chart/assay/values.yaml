# Both images are whole references, with a tag or a digest. The defaults are placeholders: set your own.
operator:
  image: registry.example/assay-operator:dev
  resources:
    requests:
      cpu: 50m
      memory: 64Mi
    limits:
      memory: 512Mi
gateway:
  image: registry.example/assay-gateway:dev

# One replica leads and reconciles; all serve the webhook.
replicas: 2
# For the operator's pods, as [{name: SECRET}]. An LLMService has a list of its own.
imagePullSecrets: []
nodeSelector: {}
tolerations: []
priorityClassName: ""

# Install the HardwareProfile CRD unless the cluster has someone else's. Tools that only render the chart cannot see that:
# with them, turn this off beside Open Data Hub.
installProfileCRD: true

sharing:
  # With false, no service yields a device, and the operator loses the rights that only this needs.
  enabled: true
  # Services yield devices to each other within a namespace. Each list here widens that to its namespaces,
  # as in [[team-a, team-b], [staging, test]].
  namespaceGroups: []
  # How long a busy service may keep its last replica while another waits, such as 10m.
  # Default: until the other would reach its activation timeout.
  timeSlice: ""
  # How long a backend keeps its device after its load and after a request. Default: twice as long as the load took.
  holdTime: ""

webhook:
  enabled: true
  port: 9443
  # Holds the profiles that every namespace may use. Default: the release's namespace.
  managementNamespace: ""
  # More such namespaces, searched in order after that one. Open Data Hub's is opendatahub or redhat-ods-applications.
  profileNamespaces: []
  # The kinds that it governs. Where Open Data Hub's own webhook governs KServe's, list LLMService alone.
  kinds: [LLMService, InferenceService, LLMInferenceService]
  # A label selector for the namespaces that it governs. Default: all.
  namespaceSelector: {}
  # Where KServe runs, and looks for the configs that baseRefs name.
  kserveNamespace: kserve

networkPolicy:
  enabled: false
  # Namespaces with LLMServices. There, only gateways reach backends, and only KEDA reaches the scaler.
  serviceNamespaces: []
  kedaNamespace: keda
  # May scrape metrics.
  monitoringNamespace: monitoring

# These two need the Prometheus operator's CRDs. The labels are those that your Prometheus selects.
serviceMonitor:
  enabled: false
  labels: {}
alerts:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
