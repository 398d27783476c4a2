apiVersion: kubeai.org/v1
kind: Model
metadata:
  name: ${name}
spec:
  features: [TextGeneration]
  engine: VLLM
  url: ${model.uri}
  image: ${engine.image}
  # Name the resource profile, from the chart's values, that asks for your device.
  resourceProfile: nvidia-gpu-l4:${accelerators}
  minReplicas: ${scaling.min}
  maxReplicas: ${scaling.max}
  targetRequests: ${scaling.target}
  scaleDownDelaySeconds: ${scaling.idleSeconds}
