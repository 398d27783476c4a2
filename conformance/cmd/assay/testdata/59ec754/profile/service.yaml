spec:
  resources:
    memory: 24Gi
