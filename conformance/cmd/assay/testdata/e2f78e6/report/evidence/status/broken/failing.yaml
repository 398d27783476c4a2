conditions:
- lastTransitionTime: "2026-12-26T10:06:45Z"
  message: 'Container serving of pod broken-c787778f8-p7jkq cannot get image localhost:1/assay/unpullable:0;
    check the reference and imagePullSecrets: failed to pull and unpack image "localhost:1/assay/unpullable:0":
    failed to resolve reference "localhost:1/assay/unpullable:0": failed to do request:
    Head "http://localhost:1/v2/assay/unpullable/manifests/0": dial tcp 127.0.0.1:1:
    connect: connection refused'
  observedGeneration: 1
  reason: ImagePullFailed
  status: "False"
  type: Ready
- lastTransitionTime: "2026-12-26T10:06:49Z"
  message: 'Container serving of pod broken-c787778f8-p7jkq cannot get image localhost:1/assay/unpullable:0;
    check the reference and imagePullSecrets: failed to pull and unpack image "localhost:1/assay/unpullable:0":
    failed to resolve reference "localhost:1/assay/unpullable:0": failed to do request:
    Head "http://localhost:1/v2/assay/unpullable/manifests/0": dial tcp 127.0.0.1:1:
    connect: connection refused'
  observedGeneration: 1
  reason: ImagePullFailed
  status: "True"
  type: Degraded
- lastTransitionTime: "2026-12-26T10:06:48Z"
  message: KEDA is following the gateway's demand
  observedGeneration: 1
  reason: ScalerReady
  status: "True"
  type: AutoscalingReady
endpointURL: http://broken.assay-4uahgss6.svc/v1
observedGeneration: 1
phase: Degraded
replicas: 0
resolvedRuntime: assay-4uahgss6-broken
