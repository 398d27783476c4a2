name: amd-mi300x
title: AMD Instinct MI300X
default: true

match:
  product: '\bMI300X\b'

knownAnswer:
  prompt: What is the capital of France? Answer in one word.
  answers: [Paris]

longStream:
  prompt: Write a very long story about a lighthouse keeper, in many chapters.
  tokens: 4000

limits:
  ready: 5m
  prewarm: 40m
  coldStart: 12m
  scaleOut: 15m
  scaleDown: 6m
  request: 2m
  drain: 3m
  exit: 30s

tool:
  command: [amd-smi, static, --asic, --bus, --driver, --vram]
  parser: amd-smi
  topology: [amd-smi, topology]

identity:
  sources: [pod-status, tool]
  draDriver: gpu.amd.com
  draAttribute: resource.kubernetes.io/pciBusID
  ids:
    - pattern: '^(?P<physical>[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2})\.0$'
    - pattern: '^(?P<physical>[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2})\.\d+$'
      sharing: partition
    - pattern: '^amdgpu_xcp_\d+$'
      sharing: partition
  sharedWhen:
    - {label: amd.com/gpu.compute-memory-partition, pattern: '^[cdqt]px', sharing: partition}

pluginPods:
  - {selector: name=amdgpu-dp-ds, container: amdgpu-dp-cntr}
  - {selector: name=amd-gpu-dp-ds, container: amd-gpu-dp-cntr}
  # AMD's GPU operator gives this label the name of its DeviceConfig.
  - {selector: daemonset-name, container: device-plugin}

host:
  deviceFiles: ['/sys/bus/pci/devices/{bus}/drm/*']
  controlFiles: [/dev/kfd]
  remedy: run `sudo modprobe amdgpu`

nodeLabels:
  product: amd.com/gpu.product-name
  memory: amd.com/gpu.vram
  driver: amd.com/gpu.driver-version
  sharing: amd.com/gpu.compute-memory-partition

simulation:
  hardware:
    product: AMD Instinct MI300X
    wrongProduct: AMD Instinct MI210
    memoryMiB: 196592
    id: '0000:{{printf "%02x" .Index}}:00.0'
    # The first partition keeps the PCI address.
    shareID: '{{if .Share}}amdgpu_xcp_{{.Share}}{{else}}{{.ID}}{{end}}'
    deviceFile: '/dev/dri/renderD1{{printf "%02d" .Index}}'
    toolOutput:
      device: |
        GPU: {{.InPod}}
            ASIC:
                MARKET_NAME: {{.Product}}
            BUS:
                BDF: {{.ID}}
            DRIVER:
                NAME: amdgpu
                VERSION: simulated
            VRAM:
                SIZE: {{.MemoryMiB}} MB
            USAGE:
                GFX_ACTIVITY: {{.LoadPercent}} %
            ECC:
                TOTAL_UNCORRECTABLE_COUNT: {{if .Healthy}}0{{else}}2{{end}}
            MEM_USAGE:
                USED_VRAM: {{.MemoryUsedMiB}} MB
  labels:
    amd.com/gpu.product-name: AMD_Instinct_MI300X_OAM
    amd.com/gpu.vram: 192G
    amd.com/gpu.driver-version: simulated
  taint: {key: amd.com/gpu, value: present, effect: PreferNoSchedule}
