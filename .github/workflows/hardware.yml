# Started only by hand: a pull request must never reach a runner that holds a cluster's credentials.
name: Hardware
on:
  workflow_dispatch:
    inputs:
      version:
        description: The published version of Assay
        required: true
      device:
        description: A vendor, a profile's name or a profile's folder
        required: true
      context:
        description: The kube-context on the runner
        required: true
      level:
        description: The level to run
        type: choice
        options: [scale-to-zero, integrated, runtime]
permissions:
  contents: read
concurrency: hardware-${{ inputs.context }}
jobs:
  validate:
    runs-on: [self-hosted, linux, accelerator]
    environment: hardware
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/validate
        with:
          version: ${{ inputs.version }}
          device: ${{ inputs.device }}
          context: ${{ inputs.context }}
          level: ${{ inputs.level }}
          key: ${{ secrets.ASSAY_SIGNING_KEY }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: assay-report
          include-hidden-files: true
