apiVersion: serving.noctaya.io/v1alpha1
kind: InferenceRuntime
metadata:
  name: assay-model
spec:
  accelerator:
    nodeSelector:
      nvidia.com/gpu.present: "true"
    resourceName: nvidia.com/gpu
    tolerations:
    - key: nvidia.com/gpu
      operator: Exists
  container:
    args:
    - '{{.Model.Path}}'
    - --served-model-name={{.Service.Name}}
    - --port=8000
    - --max-model-len=8192
    image: docker.io/vllm/vllm-openai:v0.25.1
    port:
      containerPort: 8000
      name: http
  family: vllm
  lifecycle:
    preStopDrain: true
  vendor: nvidia
