apiVersion: serving.noctaya.io/v1alpha1
kind: InferenceRuntime
metadata:
  name: vllm-nvidia-h100
spec:
  family: vllm
  vendor: nvidia
  container:
    image: docker.io/vllm/vllm-openai:v0.25.1
    # The image takes the model as its first argument.
    args:
      - "{{.Model.Path}}"
      - --served-model-name={{.Service.Name}}
      - --port=8000
      - --max-model-len=8192
    port: {name: http, containerPort: 8000}
  accelerator:
    resourceName: nvidia.com/gpu
    nodeSelector:
      # Set by the GPU Operator. With the plain device plugin, label the nodes yourself.
      nvidia.com/gpu.present: "true"
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists}
  lifecycle:
    preStopDrain: true
