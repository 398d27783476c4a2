conditions:
- lastTransitionTime: "2026-12-26T10:06:24Z"
  message: The last backends are finishing their requests
  observedGeneration: 1
  reason: Draining
  status: "False"
  type: Ready
- lastTransitionTime: "2026-12-26T10:05:39Z"
  message: Nothing is failing
  observedGeneration: 1
  reason: AsExpected
  status: "False"
  type: Degraded
- lastTransitionTime: "2026-12-26T10:05:40Z"
  message: KEDA is following the gateway's demand
  observedGeneration: 1
  reason: ScalerReady
  status: "True"
  type: AutoscalingReady
endpointURL: http://model.assay-4uahgss6.svc/v1
observedGeneration: 1
phase: Pending
replicas: 0
resolvedRuntime: assay-4uahgss6-model
