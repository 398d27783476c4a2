# A tag is gated and then published. A run by hand is only gated.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
env:
  VERSION: ${{ github.event_name == 'push' && github.ref_name || 'v0.0.0-dev' }}
jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - run: make release-check
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: candidate
          include-hidden-files: true
          path: |
            dist
            assay-reports/release
            bin/release-keys/assay.pub

  publish:
    if: github.event_name == 'push'
    needs: gate
    runs-on: ubuntu-24.04
    environment: release
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v4
        with:
          name: candidate
      - run: make release-gate
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - run: make dist-push
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$VERSION" --draft --verify-tag --generate-notes dist/assay* dist/images.txt dist/SHA256SUMS
