apiVersion: serving.noctaya.io/v1alpha1
items:
- apiVersion: serving.noctaya.io/v1alpha1
  kind: LLMService
  metadata:
    creationTimestamp: "2026-12-26T10:05:38Z"
    generation: 1
    name: model
    namespace: assay-4uahgss6
    resourceVersion: "1347"
    uid: 6e73529b-defa-4135-8e82-3b5350bdbda5
  spec:
    cache:
      prewarm: true
      size: 64Mi
      strategy: NodeLocalPVC
    endpoint:
      coldStart:
        heartbeatInterval: 1s
        mode: keepalive
      maxQueue: 100
      openAICompatible: true
      replicas: 1
    model:
      source:
        uri: modelscope://Qwen/Qwen2.5-0.5B-Instruct
    resources:
      accelerators: 1
      cpu: 20m
      memory: 128Mi
    runtime:
      name: assay-4uahgss6-model
    scaling:
      activationTimeout: 1m0s
      drainTimeout: 30s
      max: 2
      metric: queueDepth
      min: 0
      scaleDownStabilization: 5s
      scalerMode: external-push
      target: 2
  status:
    conditions:
    - lastTransitionTime: "2026-12-26T10:06:46Z"
      message: No backend runs; a request starts one
      observedGeneration: 1
      reason: ScaledToZero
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
    phase: ScaledToZero
    replicas: 0
    resolvedRuntime: assay-4uahgss6-model
kind: LLMServiceList
metadata:
  continue: ""
  resourceVersion: "1512"
