cacheListing:
- find
- /cache
- -type
- f
- -size
- +1M
- -not
- -path
- '*/xet/*'
- -printf
- '%p\t%s\t%T@\n'
dra:
  driverPods:
  - container: gpus
    selector: dra-driver-nvidia-gpu-component=kubelet-plugin
  - container: gpus
    selector: nvidia-dra-driver-gpu-component=kubelet-plugin
  productAttribute: productName
identity:
  draDriver: gpu.nvidia.com
  ids:
  - pattern: ^(?P<physical>GPU-[0-9a-f-]{36})$
  - pattern: ^(?P<physical>GPU-[0-9a-f-]{36})::\d+$
    sharing: time-slicing
  - pattern: ^(?P<physical>GPU-[0-9a-f-]{36})-\d+$
    sharing: hami
  - pattern: ^MIG-(?P<physical>GPU-[0-9a-f-]{36})/.+$
    sharing: mig
  - pattern: ^MIG-.+$
    sharing: mig
  sharedWhen:
  - label: nvidia.com/gpu.sharing-strategy
    pattern: ^time-slicing$
    sharing: time-slicing
  - label: nvidia.com/gpu.sharing-strategy
    pattern: ^mps$
    sharing: mps
  - label: nvidia.com/gpu.product
    pattern: -MIG-
    sharing: mig
  - label: nvidia.com/gpu.product
    pattern: -SHARED$
    sharing: time-slicing
  - label: nvidia.com/vgpu.present
    pattern: ^true$
    sharing: vgpu
  sources:
  - pod-status
  - dra
  - tool
knownAnswer:
  answers:
  - Paris
  maxTokens: 32
  prompt: What is the capital of France? Answer in one word.
limits:
  coldStart: 6m0s
  drain: 3m0s
  exit: 30s
  prewarm: 30m0s
  ready: 5m0s
  request: 3m0s
  scaleDown: 6m0s
  scaleOut: 10m0s
longStream:
  prompt: Write a very long story about a lighthouse keeper, in many chapters.
  tokens: 3000
match:
  product: \bA10\b
name: acme-a10
nodeLabels:
  count: nvidia.com/gpu.count
  driver: nvidia.com/cuda.driver-version.full
  memory: nvidia.com/gpu.memory
  product: nvidia.com/gpu.product
  runtime: nvidia.com/cuda.runtime-version.full
  sharing: nvidia.com/gpu.sharing-strategy
pluginPods:
- container: nvidia-device-plugin
  selector: app=nvidia-device-plugin-daemonset
- container: nvidia-device-plugin-ctr
  selector: app.kubernetes.io/name=nvidia-device-plugin
- container: nvidia-device-plugin-ctr
  selector: name=nvidia-device-plugin-ds
- container: device-plugin
  selector: app.kubernetes.io/component=hami-device-plugin
reference: reference.json
simulation:
  dra:
    device:
      attributes:
        architecture:
          string: Ampere
        brand:
          string: Nvidia
        cudaComputeCapability:
          version: 8.6.0
        cudaDriverVersion:
          version: 0.0.0-simulated
        driverVersion:
          version: 0.0.0-simulated
        productName:
          string: '{{.Product}}'
        resource.kubernetes.io/pciBusID:
          string: 0000:{{printf "%02x" .Index}}:00.0
        resource.kubernetes.io/pcieRoot:
          string: pci0000:00
        type:
          string: gpu
        uuid:
          string: '{{.ID}}'
      memory: memory
      name: gpu-{{.Index}}
    selector: device.driver == 'gpu.nvidia.com' && device.attributes['gpu.nvidia.com'].type
      == 'gpu'
  hardware:
    deviceFile: /dev/nvidia{{.Index}}
    id: GPU-00000000-0000-0000-0000-{{printf "%012d" .Index}}
    memoryMiB: 23028
    product: NVIDIA A10
    shareID: '{{.ID}}::{{.Share}}'
    toolOutput:
      device: '{{.InPod}}, {{.ID}}, {{.Product}}, 00000000:{{printf "%02X" .Index}}:00.0,
        simulated, simulated, {{.MemoryMiB}} MiB, [N/A], {{.MemoryUsedMiB}} MiB, {{.LoadPercent}}
        %, {{if .Healthy}}None{{else}}Reset{{end}}'
      head: index, uuid, name, pci.bus_id, vbios_version, driver_version, memory.total
        [MiB], mig.mode.current, memory.used [MiB], utilization.gpu [%], gpu_recovery_action
    visibleEnv: NVIDIA_VISIBLE_DEVICES
    wrongProduct: Tesla T4
  labels:
    nvidia.com/cuda.driver-version.full: simulated
    nvidia.com/gpu.memory: "23028"
    nvidia.com/gpu.product: NVIDIA-A10
    nvidia.com/gpu.sharing-strategy: none
  taint:
    effect: PreferNoSchedule
    key: nvidia.com/gpu
    value: present
title: ACME A10
tool:
  command:
  - nvidia-smi
  - --query-gpu=index,uuid,name,pci.bus_id,vbios_version,driver_version,memory.total,mig.mode.current
  - --format=csv
  inUse:
    command:
    - nvidia-smi
    - --query-compute-apps=pid
    - --format=csv,noheader
    pattern: (?m)^\d+\s*$
  parser: nvidia-smi
  topology:
  - nvidia-smi
  - topo
  - -m
