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
default: true
identity:
  annotation: huawei.com/AscendReal
  ids:
  - pattern: ^(?:Ascend910-)?(?P<physical>\d+)$
  - pattern: ^Ascend910-(?P<physical>\d+)-\d+$
    sharing: ascend-sharing
  - pattern: ^Ascend910-\d+c[^-]*-\d+-(?P<physical>\d+)$
    sharing: vnpu
  sources:
  - annotation
  - pod-status
  - tool
knownAnswer:
  answers:
  - Paris
  maxTokens: 32
  prompt: What is the capital of France? Answer in one word.
limits:
  coldStart: 12m0s
  drain: 3m0s
  prewarm: 40m0s
  ready: 5m0s
  request: 2m0s
  scaleDown: 6m0s
  scaleOut: 15m0s
longStream:
  prompt: Write a very long story about a lighthouse keeper, in many chapters.
  tokens: 1000
match:
  minMemoryMiB: 60000
  product: 910B3\b
name: ascend-910b3
nodeLabels:
  driver: huawei.com/driver.version
  memory: mind-cluster/npu-chip-memory
  product: node.kubernetes.io/npu.chip.name
pluginPods:
- container: device-plugin-01
  selector: name=ascend-device-plugin-ds
simulation:
  hardware:
    id: Ascend910-{{.Index}}
    memoryMiB: 65536
    product: 910B3
    shareID: '{{.ID}}-{{.Share}}'
    toolOutput:
      device: |
        | {{printf "%-5d %-8s" .Card .Product}} | OK           | NA         40                0 / 0                 |
        | 0              | 0000:{{printf "%02X" .Card}}:00.0 | 0          0 / 0             0 / {{printf "%-17d" .MemoryMiB}} |
        +================+==============+====================================================+
      head: |
        +------------------------------------------------------------------------------------+
        | npu-smi simulated          Version: simulated                                      |
        +----------------+--------------+----------------------------------------------------+
        | NPU   Name     | Health       | Power(W)   Temp(C)           Hugepages-Usage(page) |
        | Chip           | Bus-Id       | AICore(%)  Memory-Usage(MB)  HBM-Usage(MB)         |
        +================+==============+====================================================+
    visibleEnv: ASCEND_VISIBLE_DEVICES
    visibleID: '{{.Index}}'
    wrongProduct: 910B4
  hostFiles:
  - path: /usr/local/bin/npu-smi
    stub: true
  - content: |
      Version=simulated
    path: /usr/local/Ascend/driver/version.info
  - content: |
      Simulated: there is no driver here.
    path: /usr/local/dcmi/README
  - content: |
      Driver_Install_Status=simulated
    path: /etc/ascend_install.info
  labels:
    huawei.com/driver.version: simulated
    mind-cluster/npu-chip-memory: 64G
    node.kubernetes.io/npu.chip.name: 910B3
  taint:
    effect: PreferNoSchedule
    key: huawei.com/Ascend910
    value: present
title: Huawei Ascend 910B3
tool:
  command:
  - npu-smi
  - info
  inUse:
    command:
    - npu-smi
    - info
    pattern: (?m)^\|[ \d]+\| *\d+ *\|[^|\n]*\| *\d+ *\|
  parser: npu-smi
  topology:
  - npu-smi
  - info
  - -t
  - topo
