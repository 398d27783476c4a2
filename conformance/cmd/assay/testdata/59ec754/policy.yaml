keys:
  - keys/assay.pub
maxAge: 36500d
allowSimulated: true
measurements:
  - {name: time-between-tokens, concurrency: 1, max: 50ms}
devices:
  - name: acme-a10
    level: runtime
    hardware: false
    multiReplica: false
    multiDevice: false
    devicesPerReplica: 1
    images:
      - sha256:0a02ebd387bfcf236bf43a56a561b7e6127f0853b32c6c73b07ba1f02b1180a5
    implementation: assay
    checks: [runtime.on-device, extended.accuracy]
    measurements:
      - {name: time-to-first-token, concurrency: 2, max: 250ms, tail: true}
      - {name: tokens-per-second, concurrency: 1, min: 40}
    stack:
      accelerator/profile: custom
      accelerator/profile digest: sha256:4327f5a42e28634cf9e0eab43da6d9542127cb6a58c6aed2d5891b2c1a2f3a68
      cluster/Kubernetes: ">=1.34 <2"
