# What a candidate of Assay must show before it ships. `make release-gate` sets the key and adds the candidate's digests.
keys: [env://ASSAY_RELEASE_PUBLIC_KEY]
maxAge: 7d
# The lab proves the software. A release makes no claim about hardware, which the gate would otherwise require.
allowSimulated: true
devices:
  - name: ascend-910b3
    level: scale-to-zero
    implementation: assay
    scalerMode: external-push
    multiReplica: true
  - name: nvidia-a10
    level: scale-to-zero
    implementation: assay
    scalerMode: metrics-api
    multiReplica: true
