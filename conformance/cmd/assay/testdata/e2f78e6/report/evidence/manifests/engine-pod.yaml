apiVersion: v1
kind: Pod
metadata:
  labels:
    assay.dev/plain-engine: "true"
  name: engine
  namespace: assay-4uahgss6
spec:
  automountServiceAccountToken: false
  containers:
  - args:
    - vllm
    - serve
    - Qwen/Qwen2.5-0.5B-Instruct
    - --served-model-name=engine
    - --port=8000
    - --max-model-len=4096
    env:
    - name: HF_HOME
      value: /cache/huggingface
    - name: MODELSCOPE_CACHE
      value: /cache/modelscope
    - name: VLLM_USE_MODELSCOPE
      value: "true"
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
    name: serving
    ports:
    - containerPort: 8000
      name: http
    readinessProbe:
      httpGet:
        path: /health
        port: 8000
      periodSeconds: 1
      timeoutSeconds: 5
    resources:
      limits:
        huawei.com/Ascend910: "1"
        memory: 128Mi
    volumeMounts:
    - mountPath: /dev/shm
      name: volume-0
    - mountPath: /cache
      name: volume-1
    - mountPath: /usr/local/Ascend/driver
      name: volume-2
      readOnly: true
    - mountPath: /usr/local/dcmi
      name: volume-3
      readOnly: true
    - mountPath: /usr/local/bin/npu-smi
      name: volume-4
      readOnly: true
    - mountPath: /etc/ascend_install.info
      name: volume-5
      readOnly: true
  enableServiceLinks: false
  nodeSelector:
    accelerator: huawei-Ascend910
    assay.dev/simulated: "true"
  restartPolicy: Never
  terminationGracePeriodSeconds: 10
  tolerations:
  - key: huawei.com/Ascend910
    operator: Exists
  volumes:
  - emptyDir:
      medium: Memory
    name: volume-0
  - emptyDir: {}
    name: volume-1
  - hostPath:
      path: /usr/local/Ascend/driver
    name: volume-2
  - hostPath:
      path: /usr/local/dcmi
    name: volume-3
  - hostPath:
      path: /usr/local/bin/npu-smi
    name: volume-4
  - hostPath:
      path: /etc/ascend_install.info
    name: volume-5
status: {}
