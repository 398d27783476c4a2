// Package chart embeds the Helm chart of the operator.
package chart

import "embed"

// FS holds the chart in its folder Dir, and its CRDs in Dir/crds.
//
//go:embed all:assay
var FS embed.FS

// Dir is the chart's folder within FS.
const Dir = "assay"
