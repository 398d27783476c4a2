keys:
  - keys/assay.pub
maxAge: 36500d
allowSimulated: true
images:
  - sha256:c0b70dc24196e9d513c88c494c169d767ae9a3f81a4544a26d54856a5c681901
devices:
  - name: ascend-910b3
    level: scale-to-zero
    hardware: false
    multiReplica: true
    multiDevice: false
    images:
      - sha256:0e9bfea13567559a2e900bfa35df4793442b3ac1764d89f33f557faa44ffcfa4
    implementation: assay
    scalerMode: external-push
    integrations: [cache/NodeLocalPVC]
    checks: [scale.prewarm]
    stack:
      accelerator/profile: built-in
      cluster/KEDA: 2.20.2
