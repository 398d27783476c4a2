spec:
  runtime:
    name: nvidia-a10-sglang
