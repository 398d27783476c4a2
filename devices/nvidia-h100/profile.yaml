# Not run on hardware.
extends: nvidia-a10
name: nvidia-h100
title: NVIDIA H100

match:
  product: '\bH100\b'

longStream: {tokens: 6000}

simulation:
  hardware:
    product: NVIDIA H100 80GB HBM3
    wrongProduct: NVIDIA A10
    memoryMiB: 81559
    toolOutput:
      # Unlike the A10, this GPU has a MIG mode.
      device: >-
        {{.InPod}}, {{.ID}}, {{.Product}}, 00000000:{{printf "%02X" .Index}}:00.0, simulated, simulated,
        {{.MemoryMiB}} MiB, Disabled, {{.MemoryUsedMiB}} MiB, {{.LoadPercent}} %, {{if .Healthy}}None{{else}}Reset{{end}}
  labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, nvidia.com/gpu.memory: "81559"}
  dra:
    device:
      attributes: {architecture: {string: Hopper}, cudaComputeCapability: {version: 9.0.0}}
