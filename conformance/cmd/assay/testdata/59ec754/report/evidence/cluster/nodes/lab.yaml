metadata:
  creationTimestamp: "2026-12-31T09:28:19Z"
  labels:
    assay.dev/simulated: "true"
    beta.kubernetes.io/arch: amd64
    beta.kubernetes.io/os: linux
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: lab
    kubernetes.io/os: linux
    nvidia.com/cuda.driver-version.full: simulated
    nvidia.com/gpu.memory: "23028"
    nvidia.com/gpu.present: "true"
    nvidia.com/gpu.product: NVIDIA-A10
    nvidia.com/gpu.sharing-strategy: none
  name: lab
  resourceVersion: "258"
  uid: 9e88a506-e274-4221-9e54-4ddbc60a6fb5
spec:
  taints:
  - effect: PreferNoSchedule
    key: nvidia.com/gpu
    value: present
status:
  addresses:
  - address: 10.200.0.1
    type: InternalIP
  - address: lab
    type: Hostname
  allocatable:
    cpu: "2"
    hugepages-1Gi: "0"
    hugepages-2Mi: "0"
    memory: 24681184Ki
    nvidia.com/gpu: "2"
    pods: "110"
  capacity:
    cpu: "2"
    hugepages-1Gi: "0"
    hugepages-2Mi: "0"
    memory: 24681184Ki
    nvidia.com/gpu: "2"
    pods: "110"
  conditions:
  - lastHeartbeatTime: "2026-12-31T09:28:24Z"
    lastTransitionTime: "2026-12-31T09:28:19Z"
    message: kubelet has sufficient memory available
    reason: KubeletHasSufficientMemory
    status: "False"
    type: MemoryPressure
  - lastHeartbeatTime: "2026-12-31T09:28:24Z"
    lastTransitionTime: "2026-12-31T09:28:19Z"
    message: kubelet has no disk pressure
    reason: KubeletHasNoDiskPressure
    status: "False"
    type: DiskPressure
  - lastHeartbeatTime: "2026-12-31T09:28:24Z"
    lastTransitionTime: "2026-12-31T09:28:19Z"
    message: kubelet has sufficient PID available
    reason: KubeletHasSufficientPID
    status: "False"
    type: PIDPressure
  - lastHeartbeatTime: "2026-12-31T09:28:24Z"
    lastTransitionTime: "2026-12-31T09:28:20Z"
    message: kubelet is posting ready status
    reason: KubeletReady
    status: "True"
    type: Ready
  daemonEndpoints:
    kubeletEndpoint:
      Port: 10250
  nodeInfo:
    architecture: amd64
    bootID: f3b9f45a-2508-47de-99e7-515d6c829317
    containerRuntimeVersion: containerd://1.7.32+unknown
    kernelVersion: 7.3.0-fc-v793
    kubeProxyVersion: ""
    kubeletVersion: v1.34.3
    machineID: "00000000000000000000000000000001"
    operatingSystem: linux
    osImage: Debian GNU/Linux 12 (bookworm)
    systemUUID: "00000000000000000000000000000001"
