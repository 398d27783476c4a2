apiVersion: serving.noctaya.io/v1alpha1
kind: LLMService
metadata:
  name: qwen-ascend-910b3
spec:
  model:
    source:
      uri: modelscope://Qwen/Qwen2.5-0.5B-Instruct
  runtime:
    name: vllm-ascend-910b3
  resources:
    accelerators: 1
    cpu: "4"
    memory: 32Gi
  scaling:
    min: 0
    max: 2
    target: 2
    activationTimeout: 12m
    scaleDownStabilization: 1m
    drainTimeout: 2m
  cache:
    strategy: NodeLocalPVC
    size: 10Gi
    prewarm: true
