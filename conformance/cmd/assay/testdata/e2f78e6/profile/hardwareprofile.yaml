apiVersion: infrastructure.opendatahub.io/v1
kind: HardwareProfile
metadata:
  name: ascend-910b3
spec:
  identifiers:
    - {identifier: cpu, displayName: CPU, resourceType: CPU, minCount: 2, defaultCount: 4, maxCount: 32}
    - {identifier: memory, displayName: Memory, resourceType: Memory, minCount: 8Gi, defaultCount: 32Gi, maxCount: 256Gi}
    - {identifier: huawei.com/Ascend910, displayName: Ascend NPU, resourceType: Accelerator, minCount: 1, defaultCount: 1, maxCount: 8}
  scheduling:
    type: Node
    node:
      nodeSelector:
        accelerator: huawei-Ascend910
      tolerations:
        - {key: huawei.com/Ascend910, operator: Exists}
