# Not run on hardware. An A3 card has two chips, and each is a device.
extends: ascend-910b3
name: ascend-a3
title: Huawei Atlas A3

match:
  # Driver 24.1.rc3.3 calls the chip 910C1. Later ones give only the family's name.
  product: '^(Ascend910|910C1)$'

tool:
  # A process's row gives its card, and not the ID of its chip.
  inUse: {pattern: '(?m)^\|[ \d]+\| *\d+ *\|[^|\n]*\| *\d+ *\|'}

simulation:
  hardware:
    product: Ascend910
    wrongProduct: 910B3
    chipsPerCard: 2
    toolOutput:
      head: |
        +--------------------------------------------------------------------------------------+
        | npu-smi simulated            Version: simulated                                      |
        +------------------+--------------+----------------------------------------------------+
        | NPU   Name       | Health       | Power(W)   Temp(C)           Hugepages-Usage(page) |
        | Chip  Phy-ID     | Bus-Id       | AICore(%)  Memory-Usage(MB)  HBM-Usage(MB)         |
        +==================+==============+====================================================+
      device: |
        | {{.Card}}     {{.Product}}  | {{if .Healthy}}OK   {{else}}Alarm{{end}}        | -          40                0 / 0                 |
        | {{.OnCard}}     {{.Index}}          | 0000:{{printf "%02X" .Index}}:00.0 | {{.LoadPercent}}    0 / 0    {{.MemoryUsedMiB}} / {{.MemoryMiB}} |
        +==================+==============+====================================================+
  labels: {node.kubernetes.io/npu.chip.name: Ascend910}
