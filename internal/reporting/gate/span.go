package gate

import (
	"fmt"

	"github.com/assay-project/assay/reports"
)

// spans needs exactly count devices for each replica: a model on four devices shows nothing about one on two.
func spans(count int) requirement {
	return requirement{fmt.Sprintf("devicesPerReplica %d", count), func(r *reports.Report) (bool, string) {
		claimed := r.Claim.DevicesPerReplica
		switch {
		case r.SchemaVersion == 1:
			return false, "the report is of version 1, whose claim does not count devices; run again with this release"
		case claimed == 0:
			return false, "the run did not show how many devices each engine works on"
		}
		return claimed == count, fmt.Sprintf("claim.devicesPerReplica is %d", claimed)
	}}
}
