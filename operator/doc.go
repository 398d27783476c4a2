// Package operator is the root of Assay's reference operator: the API types in api, pure rendering in render, the Helm
// chart in chart, and the program in cmd/assay-operator.
package operator

//go:generate go tool controller-gen object crd paths=./api/v1alpha1 paths=./api/router/v1alpha1 output:crd:dir=chart/assay/crds
//go:generate go tool controller-gen object crd paths=./api/hardware/v1 output:crd:dir=chart/assay/shared-crds
//go:generate go run ./internal/generate
