apiVersion: serving.noctaya.io/v1alpha1
kind: InferenceRuntime
metadata:
  name: assay-model
spec:
  accelerator:
    nodeSelector:
      accelerator: huawei-Ascend910
    resourceName: huawei.com/Ascend910
    tolerations:
    - key: huawei.com/Ascend910
      operator: Exists
  container:
    args:
    - vllm
    - serve
    - '{{.Model.Path}}'
    - --served-model-name={{.Service.Name}}
    - --port=8000
    - --max-model-len=4096
    image: quay.io/ascend/vllm-ascend:v0.21.0rc1
    port:
      containerPort: 8000
      name: http
  family: vllm
  lifecycle:
    preStopDrain: true
  vendor: ascend
