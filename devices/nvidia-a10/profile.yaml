name: nvidia-a10
title: NVIDIA A10
default: true

match:
  product: '\bA10\b'

knownAnswer:
  prompt: What is the capital of France? Answer in one word.
  answers: [Paris]

longStream:
  prompt: Write a very long story about a lighthouse keeper, in many chapters.
  tokens: 3000

limits:
  ready: 5m
  prewarm: 30m
  coldStart: 6m
  scaleOut: 10m
  scaleDown: 6m
  request: 2m
  drain: 3m
  exit: 30s

tool:
  command:
    - nvidia-smi
    - --query-gpu=index,uuid,name,pci.bus_id,vbios_version,driver_version,memory.total,mig.mode.current
    - --format=csv
  parser: nvidia-smi
  inUse:
    command: [nvidia-smi, '--query-compute-apps=pid,gpu_uuid', '--format=csv,noheader']
    pattern: '(?m)^\d+, (?P<id>\S+)'
  topology: [nvidia-smi, topo, -m]

identity:
  sources: [pod-status, dra, tool]
  draDriver: gpu.nvidia.com
  ids:
    - pattern: '^(?P<physical>GPU-[0-9a-f-]{36})$'
    - pattern: '^(?P<physical>GPU-[0-9a-f-]{36})::\d+$'
      sharing: time-slicing
    - pattern: '^(?P<physical>GPU-[0-9a-f-]{36})-\d+$'
      sharing: hami
    - pattern: '^MIG-(?P<physical>GPU-[0-9a-f-]{36})/.+$'
      sharing: mig
    - pattern: '^(MIG-.+|nvidia\d+/gi\d+)$'
      sharing: mig
    # GKE's plugin has names of its own.
    - pattern: '^nvidia\d+(/gi\d+)?/vgpu\d+$'
      sharing: time-slicing
  sharedWhen:
    - {label: nvidia.com/gpu.sharing-strategy, pattern: '^time-slicing$', sharing: time-slicing}
    - {label: nvidia.com/gpu.sharing-strategy, pattern: '^mps$', sharing: mps}
    - {label: nvidia.com/gpu.product, pattern: '-MIG-', sharing: mig}
    - {label: nvidia.com/gpu.product, pattern: '-SHARED$', sharing: time-slicing}
    - {label: nvidia.com/vgpu.present, pattern: '^true$', sharing: vgpu}

pluginPods:
  - {selector: app=nvidia-device-plugin-daemonset, container: nvidia-device-plugin}
  - {selector: app.kubernetes.io/name=nvidia-device-plugin, container: nvidia-device-plugin-ctr}
  - {selector: name=nvidia-device-plugin-ds, container: nvidia-device-plugin-ctr}
  - {selector: app.kubernetes.io/component=hami-device-plugin, container: device-plugin}

dra:
  productAttribute: productName
  driverPods:
    # The chart was renamed in release 0.4.
    - {selector: dra-driver-nvidia-gpu-component=kubelet-plugin, container: gpus}
    - {selector: nvidia-dra-driver-gpu-component=kubelet-plugin, container: gpus}

host:
  controlFiles: [/dev/nvidiactl, /dev/nvidia-uvm]
  generate: [nvidia-ctk, cdi, generate, --device-name-strategy=uuid]
  remedy: run `sudo nvidia-modprobe -u -c=0`, which loads the driver's modules and makes their files

nodeLabels:
  product: nvidia.com/gpu.product
  memory: nvidia.com/gpu.memory
  count: nvidia.com/gpu.count
  driver: nvidia.com/cuda.driver-version.full
  runtime: nvidia.com/cuda.runtime-version.full
  sharing: nvidia.com/gpu.sharing-strategy

simulation:
  hardware:
    product: NVIDIA A10
    wrongProduct: Tesla T4
    memoryMiB: 23028
    id: 'GPU-00000000-0000-0000-0000-{{printf "%012d" .Index}}'
    shareID: '{{.ID}}::{{.Share}}'
    visibleEnv: NVIDIA_VISIBLE_DEVICES
    deviceFile: '/dev/nvidia{{.Index}}'
    toolOutput:
      head: >-
        index, uuid, name, pci.bus_id, vbios_version, driver_version, memory.total [MiB], mig.mode.current,
        memory.used [MiB], utilization.gpu [%], gpu_recovery_action
      device: >-
        {{.InPod}}, {{.ID}}, {{.Product}}, 00000000:{{printf "%02X" .Index}}:00.0, simulated, simulated,
        {{.MemoryMiB}} MiB, [N/A], {{.MemoryUsedMiB}} MiB, {{.LoadPercent}} %, {{if .Healthy}}None{{else}}Reset{{end}}
  labels:
    nvidia.com/gpu.product: NVIDIA-A10
    nvidia.com/gpu.memory: "23028"
    nvidia.com/gpu.sharing-strategy: none
    nvidia.com/cuda.driver-version.full: simulated
  taint: {key: nvidia.com/gpu, value: present, effect: PreferNoSchedule}
  dra:
    selector: device.driver == 'gpu.nvidia.com' && device.attributes['gpu.nvidia.com'].type == 'gpu'
    device:
      name: 'gpu-{{.Index}}'
      memory: memory
      attributes:
        type: {string: gpu}
        uuid: {string: '{{.ID}}'}
        productName: {string: '{{.Product}}'}
        brand: {string: Nvidia}
        architecture: {string: Ampere}
        cudaComputeCapability: {version: 8.6.0}
        driverVersion: {version: 0.0.0-simulated}
        cudaDriverVersion: {version: 0.0.0-simulated}
        resource.kubernetes.io/pciBusID: {string: '0000:{{printf "%02x" .Index}}:00.0'}
        resource.kubernetes.io/pcieRoot: {string: 'pci0000:00'}
