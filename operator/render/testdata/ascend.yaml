runtime:
  metadata: {name: vllm-ascend}
  spec:
    vendor: ascend
    container:
      image: registry.example/vllm-ascend:v0.18.0
      args: ["{{.Model.Path}}", --served-model-name, "{{.Service.Name}}"]
    accelerator:
      resourceName: huawei.com/Ascend910
      nodeSelector: {accelerator: huawei-Ascend910}
      scheduler: {name: volcano, queue: inference}
service:
  metadata: {name: qwen, namespace: ai}
  spec:
    model: {source: {uri: "modelscope://Qwen/Qwen3-8B", revision: v1.0.0}}
    runtime: {selector: {vendor: [ascend]}, argsOverride: [--tensor-parallel-size=2]}
    resources: {accelerators: 2, cpu: 8, memory: 64Gi}
    scaling: {max: 2, scalerMode: metrics-api}
    cache: {strategy: SharedPVC, prewarm: true}
