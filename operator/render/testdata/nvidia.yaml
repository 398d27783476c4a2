runtime:
  metadata: {name: vllm-nvidia}
  spec:
    vendor: nvidia
    container:
      image: vllm/vllm-openai:v0.18.0
      args: ["{{ .Model.Path }}", "--served-model-name={{ .Service.Name }}"]
    accelerator:
      resourceName: nvidia.com/gpu
      runtimeClassName: nvidia
      tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
service:
  metadata: {name: qwen, namespace: ai}
  spec:
    model: {source: {uri: "hf://Qwen/Qwen3-0.6B"}}
    runtime: {name: vllm-nvidia}
    cache: {prewarm: true}
