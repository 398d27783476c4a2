apiVersion: serving.noctaya.io/v1alpha1
kind: LLMService
metadata:
  name: qwen-ascend-310p-duo
spec:
  model:
    source:
      # No revision: ModelScope's client before 1.38 takes only a branch or a tag, never a commit.
      uri: modelscope://Qwen/Qwen2.5-0.5B-Instruct
  runtime:
    name: vllm-ascend-310p-duo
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
