# Not run on hardware.
extends: ascend-910b3
name: ascend-910b2c
title: Huawei Ascend 910B2C

match:
  product: '910B2C$'

simulation:
  hardware: {product: 910B2C, wrongProduct: 910B2}
  labels: {node.kubernetes.io/npu.chip.name: 910B2C}
