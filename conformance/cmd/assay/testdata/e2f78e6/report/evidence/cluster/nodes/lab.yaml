metadata:
  creationTimestamp: "2026-12-26T10:05:34Z"
  labels:
    accelerator: huawei-Ascend910
    assay.dev/simulated: "true"
    beta.kubernetes.io/arch: amd64
    beta.kubernetes.io/os: linux
    huawei.com/driver.version: simulated
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: lab
    kubernetes.io/os: linux
    mind-cluster/npu-chip-memory: 64G
    node.kubernetes.io/npu.chip.name: 910B3
  name: lab
  resourceVersion: "417"
  uid: a6ec77b5-55b4-481b-a7c5-de906f7873ea
spec:
  taints:
  - effect: PreferNoSchedule
    key: huawei.com/Ascend910
    value: present
status:
  addresses:
  - address: 10.200.0.1
    type: InternalIP
  - address: lab
    type: Hostname
  allocatable:
    cpu: "2"
    huawei.com/Ascend910: "2"
    hugepages-1Gi: "0"
    hugepages-2Mi: "0"
    memory: 24681188Ki
    pods: "110"
  capacity:
    cpu: "2"
    huawei.com/Ascend910: "2"
    hugepages-1Gi: "0"
    hugepages-2Mi: "0"
    memory: 24681188Ki
    pods: "110"
  conditions:
  - lastHeartbeatTime: "2026-12-26T10:05:38Z"
    lastTransitionTime: "2026-12-26T10:05:34Z"
    message: kubelet has sufficient memory available
    reason: KubeletHasSufficientMemory
    status: "False"
    type: MemoryPressure
  - lastHeartbeatTime: "2026-12-26T10:05:38Z"
    lastTransitionTime: "2026-12-26T10:05:34Z"
    message: kubelet has no disk pressure
    reason: KubeletHasNoDiskPressure
    status: "False"
    type: DiskPressure
  - lastHeartbeatTime: "2026-12-26T10:05:38Z"
    lastTransitionTime: "2026-12-26T10:05:34Z"
    message: kubelet has sufficient PID available
    reason: KubeletHasSufficientPID
    status: "False"
    type: PIDPressure
  - lastHeartbeatTime: "2026-12-26T10:05:38Z"
    lastTransitionTime: "2026-12-26T10:05:34Z"
    message: kubelet is posting ready status
    reason: KubeletReady
    status: "True"
    type: Ready
  daemonEndpoints:
    kubeletEndpoint:
      Port: 10250
  nodeInfo:
    architecture: amd64
    bootID: 0d82a9c4-54db-42d3-949c-d34627916cb0
    containerRuntimeVersion: containerd://1.7.32+unknown
    kernelVersion: 7.3.0-fc-v793
    kubeProxyVersion: ""
    kubeletVersion: v1.34.3
    machineID: "00000000000000000000000000000001"
    operatingSystem: linux
    osImage: Debian GNU/Linux 12 (bookworm)
    systemUUID: "00000000000000000000000000000001"
