version: "2"
run:
  build-tags: [lab, vllm]
linters:
  default: standard
  enable: [bodyclose, errorlint, lll, misspell, nilerr, unconvert, usestdlibvars]
  settings:
    lll: {line-length: 120}
  exclusions:
    presets: [std-error-handling]
    rules:
      # Generators read these, and take no break in them.
      - {linters: [lll], source: '// \+kubebuilder:|`json:".*jsonschema:"'}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
