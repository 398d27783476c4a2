apiVersion: serving.noctaya.io/v1alpha1
kind: InferenceRuntime
metadata:
  labels:
    assay.dev/run: 4uahgss6
  name: assay-4uahgss6-keepalive
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: assay-4uahgss6
    uid: a4179d6f-aa14-4daa-ba87-394a97f185f7
spec:
  accelerator:
    nodeSelector:
      accelerator: huawei-Ascend910
      assay.dev/no-such-node: "true"
      assay.dev/simulated: "true"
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
    env:
    - name: STUB_STARTUP_DELAY
      value: 1s
    - name: STUB_TOKEN_DELAY
      value: 20ms
    - name: STUB_TOKEN_COUNT
      value: "16"
    - name: STUB_ANSWERS
      value: '{"What is the capital of France? Answer in one word.":"Paris is the
        simulated answer."}'
    image: localhost:5000/assay/stub:lab@sha256:42e51677a4f248d14f867333d74ee4268fb9a4a5bc644dd24895590d4a8b5fce
    port:
      containerPort: 8000
      name: http
  family: vllm
  lifecycle:
    preStopDrain: true
  prewarm:
    command:
    - /assay-stub
    - download
    - '{{.Model.Path}}'
  vendor: ascend
