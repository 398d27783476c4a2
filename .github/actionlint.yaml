self-hosted-runner:
  labels: [accelerator]
