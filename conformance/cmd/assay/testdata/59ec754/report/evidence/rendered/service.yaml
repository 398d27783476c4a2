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
      revision: 7ae557604adf67be50417f59c2c2f167def9a775
      uri: hf://Qwen/Qwen2.5-0.5B-Instruct
  resources:
    accelerators: 1
    cpu: "4"
    memory: 24Gi
  runtime:
    name: assay-model
  scaling:
    activationTimeout: 6m0s
    drainTimeout: 2m0s
    max: 2
    scaleDownStabilization: 1m0s
    target: 2
