// Package check lets a vendor add checks of its own to a run, through the Checks of conformance.Options.
//
// Such a check is signed with the rest of the report, and a gate's policy can require it. It can never raise the
// claim: it runs after every built-in check has ended, and nothing that it sees goes into the claim's observations.
package check

import (
	"context"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/reports"
)

// Check is one requirement of your own.
type Check struct {
	// ID is your prefix, a dot and a name, such as "acme.ecc", in lower-case letters, digits and dashes.
	// The prefixes of the built-in checks are reserved.
	ID reports.CheckID
	// Level is the lowest level of a run that has the check. It also says what the check needs: nothing at the
	// rendering level, an engine at the runtime level, and a gateway too from the integrated level up.
	Level reports.Level
	// Summary says when the check passes. It is kept in the report's evidence.
	Summary string
	// Features are what the stack must promise, such as "graceful-gateway". For one that does not, the check is
	// skipped.
	Features []string
	// After lists built-in checks, or earlier ones of yours, that must have passed. If one has not, this check is
	// skipped. A run that picks this check picks those too.
	After []reports.CheckID
	// Timeout bounds one attempt. The default is twice the sum of the profile's limits.
	Timeout time.Duration

	// Run passes by returning a sentence that says what it observed. An error fails the check, unless it comes from
	// [Skip] or [Unobserved]. A panic, or a result with neither a sentence nor an error, gives the status "error".
	// Run is called again, twice at most, if it fails because its own port-forward dropped.
	Run func(ctx context.Context, t *T) (observed string, err error)
}

// Skip returns an error that gives the check the status "skipped", with the reason as its message.
func Skip(reason string) error { return harness.Skip(reason) }

// Unobserved marks err as the reason that the check could not look, as opposed to a wrong behaviour that it saw.
// The check gets the status "error". Unobserved(nil) is nil.
func Unobserved(err error) error { return harness.Unobserved(err) }
