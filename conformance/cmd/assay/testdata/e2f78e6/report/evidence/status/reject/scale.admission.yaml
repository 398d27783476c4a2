conditions:
- lastTransitionTime: "2026-12-26T10:06:41Z"
  message: A backend is being created
  observedGeneration: 1
  reason: Activating
  status: "False"
  type: Ready
- lastTransitionTime: "2026-12-26T10:06:41Z"
  message: Nothing is failing
  observedGeneration: 1
  reason: AsExpected
  status: "False"
  type: Degraded
- lastTransitionTime: "2026-12-26T10:06:42Z"
  message: KEDA is following the gateway's demand
  observedGeneration: 1
  reason: ScalerReady
  status: "True"
  type: AutoscalingReady
endpointURL: http://reject.assay-4uahgss6.svc/v1
observedGeneration: 1
phase: Loading
replicas: 0
resolvedRuntime: assay-4uahgss6-reject
