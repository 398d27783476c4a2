apiVersion: serving.noctaya.io/v1alpha1
kind: InferenceRuntime
metadata:
  name: vllm-ascend-910b3
spec:
  family: vllm
  vendor: ascend
  container:
    image: quay.io/ascend/vllm-ascend:v0.21.0rc1
    # The command goes in the arguments, so that the image's entrypoint still sets up CANN.
    args:
      - vllm
      - serve
      - "{{.Model.Path}}"
      - --served-model-name={{.Service.Name}}
      - --port=8000
      - --max-model-len=4096
    port: {name: http, containerPort: 8000}
  accelerator:
    resourceName: huawei.com/Ascend910
    nodeSelector:
      # Set by the device plugin from v26.1.0, and by hand before.
      accelerator: huawei-Ascend910
    tolerations:
      - {key: huawei.com/Ascend910, operator: Exists}
  lifecycle:
    preStopDrain: true
