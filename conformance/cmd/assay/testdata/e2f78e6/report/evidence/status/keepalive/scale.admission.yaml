conditions:
- lastTransitionTime: "2026-12-26T10:06:41Z"
  message: 'No backend has a node; pod keepalive-7b6dff7796-hzpz2 waits: 0/1 nodes
    are available: 1 node(s) didn''t match Pod''s node affinity/selector. no new claims
    to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful
    for scheduling.'
  observedGeneration: 1
  reason: SchedulingDelayed
  status: "False"
  type: Ready
- lastTransitionTime: "2026-12-26T10:06:41Z"
  message: Nothing is failing
  observedGeneration: 1
  reason: AsExpected
  status: "False"
  type: Degraded
- lastTransitionTime: "2026-12-26T10:06:44Z"
  message: KEDA is following the gateway's demand
  observedGeneration: 1
  reason: ScalerReady
  status: "True"
  type: AutoscalingReady
endpointURL: http://keepalive.assay-4uahgss6.svc/v1
observedGeneration: 1
phase: Pending
replicas: 0
resolvedRuntime: assay-4uahgss6-keepalive
