apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-31T09:28:26Z"
  deletionGracePeriodSeconds: 1
  deletionTimestamp: "2026-12-31T09:28:30Z"
  generateName: idle-
  generation: 2
  labels:
    assay.dev/plain-engine: "true"
  name: idle-nkp49
  namespace: assay-cputztqs
  resourceVersion: "284"
  uid: 8a1459c8-7871-4452-9f7c-c3b9e81e8026
spec:
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchFields:
          - key: metadata.name
            operator: In
            values:
            - lab
  automountServiceAccountToken: false
  containers:
  - command:
    - /assay-stub
    - pause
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
    imagePullPolicy: IfNotPresent
    name: serving
    ports:
    - containerPort: 8000
      name: http
      protocol: TCP
    resources:
      limits:
        memory: 128Mi
        nvidia.com/gpu: "2"
      requests:
        memory: 16Mi
        nvidia.com/gpu: "2"
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    volumeMounts:
    - mountPath: /dev/shm
      name: volume-0
    - mountPath: /cache
      name: volume-1
  dnsPolicy: ClusterFirst
  enableServiceLinks: false
  nodeName: lab
  nodeSelector:
    assay.dev/simulated: "true"
    nvidia.com/gpu.present: "true"
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Never
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 1
  tolerations:
  - key: nvidia.com/gpu
    operator: Exists
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
  volumes:
  - emptyDir:
      medium: Memory
    name: volume-0
  - emptyDir: {}
    name: volume-1
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T09:28:28Z"
    observedGeneration: 1
    status: "True"
    type: PodReadyToStartContainers
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T09:28:26Z"
    observedGeneration: 1
    status: "True"
    type: Initialized
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T09:28:28Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T09:28:28Z"
    observedGeneration: 1
    status: "True"
    type: ContainersReady
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T09:28:26Z"
    observedGeneration: 1
    status: "True"
    type: PodScheduled
  containerStatuses:
  - allocatedResources:
      memory: 16Mi
      nvidia.com/gpu: "2"
    allocatedResourcesStatus:
    - name: nvidia.com/gpu
      resources:
      - health: Healthy
        resourceID: GPU-00000000-0000-0000-0000-000000000001
      - health: Healthy
        resourceID: GPU-00000000-0000-0000-0000-000000000000
    containerID: containerd://91a91b4f177bcc7a37c89b8d2a9ed79ea14684691e23662e3b81a532498830a9
    image: sha256:1ee3b80cf505d51dbcab5c80a7df4c5d666c35170e3a46c1466f451cc52eb0ca
    imageID: localhost:5000/assay/stub@sha256:0a02ebd387bfcf236bf43a56a561b7e6127f0853b32c6c73b07ba1f02b1180a5
    lastState: {}
    name: serving
    ready: true
    resources:
      limits:
        memory: 128Mi
        nvidia.com/gpu: "2"
      requests:
        memory: 16Mi
        nvidia.com/gpu: "2"
    restartCount: 0
    started: true
    state:
      running:
        startedAt: "2026-12-31T09:28:27Z"
    volumeMounts:
    - mountPath: /dev/shm
      name: volume-0
    - mountPath: /cache
      name: volume-1
  hostIP: 10.200.0.1
  hostIPs:
  - ip: 10.200.0.1
  observedGeneration: 1
  phase: Running
  podIP: 10.244.0.4
  podIPs:
  - ip: 10.244.0.4
  qosClass: Burstable
  startTime: "2026-12-31T09:28:26Z"
