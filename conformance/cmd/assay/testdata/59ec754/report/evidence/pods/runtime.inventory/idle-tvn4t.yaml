apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-31T09:28:25Z"
  deletionGracePeriodSeconds: 1
  deletionTimestamp: "2026-12-31T09:28:32Z"
  generateName: idle-
  generation: 2
  labels:
    assay.dev/plain-engine: "true"
  name: idle-tvn4t
  namespace: assay-cputztqs
  resourceVersion: "295"
  uid: 7717aac5-8f03-4c33-97ef-0f30a904f985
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
      requests:
        memory: 16Mi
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
    lastTransitionTime: "2026-12-31T09:28:26Z"
    observedGeneration: 2
    status: "True"
    type: PodReadyToStartContainers
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T09:28:25Z"
    observedGeneration: 2
    status: "True"
    type: Initialized
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T09:28:26Z"
    observedGeneration: 2
    status: "True"
    type: Ready
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T09:28:26Z"
    observedGeneration: 2
    status: "True"
    type: ContainersReady
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T09:28:25Z"
    observedGeneration: 2
    status: "True"
    type: PodScheduled
  containerStatuses:
  - allocatedResources:
      memory: 16Mi
    containerID: containerd://980690969fa792b169c05f56a6cfa1b68b6a56cdd3195e0791cbabca7e7eca83
    image: sha256:1ee3b80cf505d51dbcab5c80a7df4c5d666c35170e3a46c1466f451cc52eb0ca
    imageID: localhost:5000/assay/stub@sha256:0a02ebd387bfcf236bf43a56a561b7e6127f0853b32c6c73b07ba1f02b1180a5
    lastState: {}
    name: serving
    ready: true
    resources:
      limits:
        memory: 128Mi
      requests:
        memory: 16Mi
    restartCount: 0
    started: true
    state:
      running:
        startedAt: "2026-12-31T09:28:26Z"
    volumeMounts:
    - mountPath: /dev/shm
      name: volume-0
    - mountPath: /cache
      name: volume-1
  hostIP: 10.200.0.1
  hostIPs:
  - ip: 10.200.0.1
  observedGeneration: 2
  phase: Running
  podIP: 10.244.0.3
  podIPs:
  - ip: 10.244.0.3
  qosClass: Burstable
  startTime: "2026-12-31T09:28:25Z"
