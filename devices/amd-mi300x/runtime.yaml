apiVersion: serving.noctaya.io/v1alpha1
kind: InferenceRuntime
metadata:
  name: vllm-amd-mi300x
spec:
  family: vllm
  vendor: amd
  container:
    image: docker.io/vllm/vllm-openai-rocm:v0.25.1
    # The image takes the model as its first argument.
    args:
      - "{{.Model.Path}}"
      - --served-model-name={{.Service.Name}}
      - --port=8000
      - --max-model-len=8192
    port: {name: http, containerPort: 8000}
  accelerator:
    resourceName: amd.com/gpu
    nodeSelector:
      # Set by AMD's GPU operator. With the plain device plugin, label the nodes yourself.
      feature.node.kubernetes.io/amd-gpu: "true"
    tolerations:
      - {key: amd.com/gpu, operator: Exists}
  lifecycle:
    preStopDrain: true
