# Not run on hardware.
extends: ascend-310p-duo
name: ascend-310p-pro
title: Huawei Atlas 300I Pro

match:
  # The Pro and the Duo have the same chip. Only a Duo's node gets this label.
  minMemoryMiB: null
  maxMemoryMiB: 31999
  labels: {infer-card-type: '^$'}

simulation:
  hardware: {memoryMiB: 21527, chipsPerCard: null}
  labels: {infer-card-type: null}
