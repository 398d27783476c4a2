name: ascend-310p-duo
title: Huawei Atlas 300I Duo

match:
  product: '310P3\b'
  # The Duo and the Pro have the same chip. The Duo, in its 96 GB form, has twice the memory on each.
  minMemoryMiB: 32000
  labels:
    infer-card-type: '^card-300i-duo$'

knownAnswer:
  prompt: What is the capital of France? Answer in one word.
  answers: [Paris]

longStream:
  prompt: Write a very long story about a lighthouse keeper, in many chapters.
  tokens: 500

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
    pattern: '(?m)^\|[ \d]+\| *\d+ *\|[^|\n]*\| *\d+ *\|'

identity:
  sources: [annotation, pod-status, tool]
  annotation: huawei.com/AscendReal
  draDriver: npu.huawei.com
  draAttribute: physicalID
  ids:
    - pattern: '^(?:Ascend310P-)?(?P<physical>\d+)$'
    - pattern: '^Ascend310P-(?P<physical>\d+)-\d+$'
      sharing: ascend-sharing
    - pattern: '^Ascend310P-\d+c[^-]*-\d+-(?P<physical>\d+)$'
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
  driver: huawei.com/driver.version

simulation:
  hardware:
    product: 310P3
    wrongProduct: 310B1
    memoryMiB: 44278
    chipsPerCard: 2
    id: 'Ascend310P-{{.Index}}'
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
        | Chip  Device   | Bus-Id       | AICore(%)  Memory-Usage(MB)                        |
        +================+==============+====================================================+
      device: |
        | {{printf "%-5d %-8s" .Card .Product}} | {{if .Healthy}}OK   {{else}}Alarm{{end}}        | NA         40                0 / 0                 |
        | {{printf "%-5d %-8d" .OnCard .InPod}} | 0000:{{printf "%02X" .Card}}:00.0 | {{printf "%-10d %5d / %-31d" .LoadPercent .MemoryUsedMiB .MemoryMiB}} |
        +================+==============+====================================================+
  labels:
    node.kubernetes.io/npu.chip.name: 310P3
    huawei.com/driver.version: simulated
    infer-card-type: card-300i-duo
  taint: {key: huawei.com/Ascend310P, value: present, effect: PreferNoSchedule}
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
