apiVersion: v1
kind: Pod
metadata:
  labels:
    assay.dev/plain-engine: "true"
  name: engine
  namespace: assay-cputztqs
spec:
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - preference:
          matchFields:
          - key: metadata.name
            operator: In
            values:
            - lab
        weight: 100
  automountServiceAccountToken: false
  containers:
  - args:
    - Qwen/Qwen2.5-0.5B-Instruct
    - --served-model-name=engine
    - --port=8000
    - --max-model-len=8192
    - --revision=7ae557604adf67be50417f59c2c2f167def9a775
    env:
    - name: HF_HOME
      value: /cache/huggingface
    - name: MODELSCOPE_CACHE
      value: /cache/modelscope
    - name: STUB_STARTUP_DELAY
      value: 1s
    - name: STUB_TOKEN_DELAY
      value: 20ms
    - name: STUB_TOKEN_COUNT
      value: "16"
    - name: STUB_ANSWERS
      value: '{"What is the capital of France? Answer in one word.":"Paris is the
        simulated answer."}'
    image: localhost:5000/assay/stub:lab@sha256:0a02ebd387bfcf236bf43a56a561b7e6127f0853b32c6c73b07ba1f02b1180a5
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
        memory: 128Mi
        nvidia.com/gpu: "1"
    volumeMounts:
    - mountPath: /dev/shm
      name: volume-0
    - mountPath: /cache
      name: volume-1
  enableServiceLinks: false
  nodeSelector:
    assay.dev/simulated: "true"
    nvidia.com/gpu.present: "true"
  restartPolicy: Never
  terminationGracePeriodSeconds: 10
  tolerations:
  - key: nvidia.com/gpu
    operator: Exists
  volumes:
  - emptyDir:
      medium: Memory
    name: volume-0
  - emptyDir: {}
    name: volume-1
status: {}
