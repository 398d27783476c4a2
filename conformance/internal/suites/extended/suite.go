// Package extended checks behaviour beyond the levels. Its results are reported, and never change the level.
package extended

import "github.com/assay-project/assay/conformance/internal/harness"

// Suite is the extended checks.
var Suite = harness.Suite{Name: "extended"}
