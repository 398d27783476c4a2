apiVersion: serving.noctaya.io/v1alpha1
kind: LLMService
metadata:
  name: model
  namespace: assay-4uahgss6
spec:
  cache:
    prewarm: true
    size: 64Mi
    strategy: NodeLocalPVC
  endpoint:
    coldStart:
      heartbeatInterval: 1s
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
    scaleDownStabilization: 5s
    target: 2
