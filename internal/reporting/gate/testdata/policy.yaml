# Every field of a policy, but for those that name a stack.
keys:
  - assay.pub
maxAge: 30d
allowSimulated: false
images:
  - registry.example/assay/operator@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
devices:
  - name: ascend-910b3
    level: scale-to-zero
    hardware: true
    multiReplica: true
    multiDevice: true
    images:
      - sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc
    implementation: assay
    scalerMode: external-push
    integrations: [cache/pvc]
    checks: [scale.prewarm]
    stack:
      driver/version: 24.10
waive:
  - run: 01234567
    reason: The node lost power during the run.
