apiVersion: serving.noctaya.io/v1alpha1
kind: InferenceRuntime
metadata:
  name: vllm-ascend-310p-pro
spec:
  family: vllm
  vendor: ascend
  container:
    image: quay.io/ascend/vllm-ascend:v0.22.1rc1-310p
    # The command goes in the arguments, so that the image's entrypoint still sets up CANN.
    args:
      - vllm
      - serve
      - "{{.Model.Path}}"
      - --served-model-name={{.Service.Name}}
      - --port=8000
      - --max-model-len=2048
      - --dtype=float16
      - --enforce-eager
    port: {name: http, containerPort: 8000}
  accelerator:
    resourceName: huawei.com/Ascend310P
    nodeSelector:
      # Set by the device plugin from v26.1.0, and by hand before.
      accelerator: huawei-Ascend310P
    tolerations:
      - {key: huawei.com/Ascend310P, operator: Exists}
  lifecycle:
    preStopDrain: true
