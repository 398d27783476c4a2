conditions:
- lastTransitionTime: "2026-12-26T10:06:45Z"
  message: No backend runs; a request starts one
  observedGeneration: 1
  reason: ScaledToZero
  status: "False"
  type: Ready
- lastTransitionTime: "2026-12-26T10:07:09Z"
  message: Nothing is failing
  observedGeneration: 1
  reason: AsExpected
  status: "False"
  type: Degraded
- lastTransitionTime: "2026-12-26T10:06:48Z"
  message: KEDA is following the gateway's demand
  observedGeneration: 1
  reason: ScalerReady
  status: "True"
  type: AutoscalingReady
endpointURL: http://broken.assay-4uahgss6.svc/v1
observedGeneration: 1
phase: ScaledToZero
replicas: 0
resolvedRuntime: assay-4uahgss6-broken
