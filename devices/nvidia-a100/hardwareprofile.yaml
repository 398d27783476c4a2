apiVersion: infrastructure.opendatahub.io/v1
kind: HardwareProfile
metadata:
  name: nvidia-a100
spec:
  identifiers:
    - {identifier: cpu, displayName: CPU, resourceType: CPU, minCount: 2, defaultCount: 4, maxCount: 32}
    - {identifier: memory, displayName: Memory, resourceType: Memory, minCount: 8Gi, defaultCount: 16Gi, maxCount: 256Gi}
    - {identifier: nvidia.com/gpu, displayName: NVIDIA GPU, resourceType: Accelerator, minCount: 1, defaultCount: 1, maxCount: 8}
  scheduling:
    type: Node
    node:
      nodeSelector:
        nvidia.com/gpu.present: "true"
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
