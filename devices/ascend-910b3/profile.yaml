name: ascend-910b3
title: Huawei Ascend 910B3
default: true

match:
  product: '910B3\b'
  minMemoryMiB: 60000

knownAnswer:
  prompt: What is the capital of France? Answer in one word.
  answers: [Paris]

longStream:
  prompt: Write a very long story about a lighthouse keeper, in many chapters.
  tokens: 1000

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
  command: [npu-smi, info]
  parser: npu-smi
  inUse:
    command: [npu-smi, info]
    # A row of the process table.
    pattern: '(?m)^\| *(?P<id>\d+)[ \d]*\| *\d+ *\|[^|\n]*\| *\d+ *\|'
  topology: [npu-smi, info, -t, topo]

identity:
  sources: [annotation, pod-status, tool]
  annotation: huawei.com/AscendReal
  draDriver: npu.huawei.com
  draAttribute: physicalID
  ids:
    - pattern: '^(?:Ascend910-)?(?P<physical>\d+)$'
    - pattern: '^Ascend910-(?P<physical>\d+)-\d+$'
      sharing: ascend-sharing
    - pattern: '^Ascend910-\d+c[^-]*-\d+-(?P<physical>\d+)$'
      sharing: vnpu

pluginPods:
  - {selector: name=ascend-device-plugin-ds, container: device-plugin-01}

# The DRA driver is openFuyao's.
dra:
  deviceClass: full.npu.huawei.com
  productAttribute: chipName

host:
  deviceFiles: ['/dev/davinci{id}']
  # A wildcard marks a file that not every product has.
  controlFiles: [/dev/davinci_manager, '/dev/devmm_svm*', '/dev/hisi_hdc*', '/dev/dvpp_cmdlist*']

nodeLabels:
  product: node.kubernetes.io/npu.chip.name
  memory: mind-cluster/npu-chip-memory
  driver: huawei.com/driver.version

simulation:
  hardware:
    product: 910B3
    wrongProduct: 910B4
    memoryMiB: 65536
    id: 'Ascend910-{{.Index}}'
    shareID: '{{.ID}}-{{.Share}}'
    visibleEnv: ASCEND_VISIBLE_DEVICES
    visibleID: '{{.Index}}'
    deviceFile: '/dev/davinci{{.Index}}'
    toolOutput:
      head: |
        +------------------------------------------------------------------------------------+
        | npu-smi simulated          Version: simulated                                      |
        +----------------+--------------+----------------------------------------------------+
        | NPU   Name     | Health       | Power(W)   Temp(C)           Hugepages-Usage(page) |
        | Chip           | Bus-Id       | AICore(%)  Memory-Usage(MB)  HBM-Usage(MB)         |
        +================+==============+====================================================+
      # In a container, npu-smi numbers the devices from 0 again.
      device: |
        | {{printf "%-5d %-8s" .InPod .Product}} | {{if .Healthy}}OK   {{else}}Alarm{{end}}        | NA         40                0 / 0                 |
        | 0              | 0000:{{printf "%02X" .Card}}:00.0 | {{printf "%-10d 0 / 0             %5d / %-12d" .LoadPercent .MemoryUsedMiB .MemoryMiB}} |
        +================+==============+====================================================+
  labels:
    node.kubernetes.io/npu.chip.name: 910B3
    huawei.com/driver.version: simulated
    mind-cluster/npu-chip-memory: 64G
  taint: {key: huawei.com/Ascend910, value: present, effect: PreferNoSchedule}
  hostFiles:
    - {path: /usr/local/bin/npu-smi, stub: true}
    - {path: /usr/local/Ascend/driver/version.info, content: "Version=simulated\n"}
    - {path: /usr/local/dcmi/README, content: "Simulated: there is no driver here.\n"}
    - {path: /etc/ascend_install.info, content: "Driver_Install_Status=simulated\n"}
  dra:
    selector: device.driver == 'npu.huawei.com' && device.attributes['npu.huawei.com'].vnpuMode == 'full'
    device:
      name: 'npu-{{.Index}}'
      memory: memCapacity
      attributes:
        physicalID: {int: '{{.Index}}'}
        chipName: {string: '{{.Product}}'}
        vnpuMode: {string: full}
