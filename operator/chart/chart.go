// Package chart embeds the Helm chart of the operator.
package chart

import "embed"

// FS holds the chart in its folder Dir. The serving CRDs are in Dir/crds. HardwareProfile's, which a cluster may
// have from elsewhere, is in Dir/shared-crds.
//
//go:embed all:assay
var FS embed.FS

// Dir is the chart's folder within FS.
const Dir = "assay"
