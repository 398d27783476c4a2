// Package stackitem names the items of a report's baseline that the gate and the matrix read.
package stackitem

import "github.com/assay-project/assay/reports"

// Key is "group/name".
type Key string

// The keys.
const (
	Profile           Key = "accelerator/profile"
	ProfileDigest     Key = "accelerator/profile digest"
	Product           Key = "accelerator/product"
	Driver            Key = "driver/version"
	Engine            Key = "model/engine"
	Model             Key = "model/ID"
	Revision          Key = "model/revision"
	DevicesPerReplica Key = "service/devices per replica"
)

// Derived starts the value of Profile if the profile was derived. The name of the built-in one follows.
const Derived = "derived from "

// In returns the item's value, or "" if it is unknown or absent.
func (k Key) In(r *reports.Report) string {
	for _, item := range r.Baseline {
		if item.Key() == string(k) {
			return item.Value
		}
	}
	return ""
}
