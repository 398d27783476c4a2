apiVersion: serving.noctaya.io/v1alpha1
kind: LLMService
metadata:
  name: broken
  namespace: assay-4uahgss6
spec:
  cache:
    strategy: None
  endpoint:
    coldStart:
      heartbeatInterval: 1s
      mode: keepalive
  model:
    source:
      uri: modelscope://Qwen/Qwen2.5-0.5B-Instruct
  resources:
    accelerators: 1
    cpu: 20m
    memory: 128Mi
  runtime:
    name: assay-4uahgss6-broken
  scaling:
    activationTimeout: 15s
    drainTimeout: 30s
    max: 1
    scaleDownStabilization: 5s
    target: 2
