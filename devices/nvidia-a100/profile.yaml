# Not run on hardware.
extends: nvidia-a10
name: nvidia-a100
title: NVIDIA A100

match:
  product: '\bA100\b'

longStream: {tokens: 4000}

simulation:
  hardware:
    product: NVIDIA A100-SXM4-80GB
    wrongProduct: NVIDIA A10
    memoryMiB: 81920
    toolOutput:
      # Unlike the A10, this GPU has a MIG mode.
      device: >-
        {{.InPod}}, {{.ID}}, {{.Product}}, 00000000:{{printf "%02X" .Index}}:00.0, simulated, simulated,
        {{.MemoryMiB}} MiB, Disabled, {{.MemoryUsedMiB}} MiB, {{.LoadPercent}} %, {{if .Healthy}}None{{else}}Reset{{end}}
  labels: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB, nvidia.com/gpu.memory: "81920"}
  dra:
    device:
      attributes: {cudaComputeCapability: {version: 8.0.0}}
