apiVersion: serving.noctaya.io/v1alpha1
kind: LLMService
metadata:
  name: model
  namespace: assay
spec:
  cache:
    prewarm: true
    size: 10Gi
    strategy: NodeLocalPVC
  model:
    source:
      uri: modelscope://Qwen/Qwen2.5-0.5B-Instruct
  resources:
    accelerators: 1
    cpu: "4"
    memory: 32Gi
  runtime:
    name: assay-model
  scaling:
    activationTimeout: 12m0s
    drainTimeout: 2m0s
    max: 2
    scaleDownStabilization: 1m0s
    target: 2
