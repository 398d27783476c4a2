# Every kind of bound, and a range of versions.
keys:
  - assay.pub
measurements:
  - name: cold-start
    maxRegression: 20%
  - name: tokens-per-second
    maxRegression: 20%
devices:
  - name: ascend-910b3
    level: scale-to-zero
    stack:
      driver/version: ">=24.1, <25"
    measurements:
      - name: cold-start
        max: 15s
      - name: time-to-first-token
        concurrency: 1
        tail: true
        max: 250ms
        maxRegression: 25%
      - name: tokens-per-second
        concurrency: 4
        min: 200
