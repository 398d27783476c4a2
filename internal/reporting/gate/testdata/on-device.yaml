# A policy that needs proof from the device itself.
keys:
  - ../../../../reports/testdata/v1-hardware/assay.pub
devices:
  - name: ascend-910b3
    level: runtime
    hardware: true
    onDevice: true
