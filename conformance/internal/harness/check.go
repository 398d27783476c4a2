// Package harness is what the built-in checks are written against: the environment, one attempt at a check, the
// services that it deploys, the requests that it sends, and the devices that it sees. It reaches only the Kubernetes
// API and HTTP, so a check cannot tell the lab from a remote cluster, or one stack from another.
package harness

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/reports"
)

// Check is one requirement, with all that the runner and the docs need to know of it.
type Check struct {
	ID reports.CheckID
	// Level is the lowest level of a run that has the check.
	Level reports.Level
	// Summary completes the sentence "The check passes when". Each further condition is a sentence of its own, and
	// each sentence of a core check is a row in VALIDATION.md.
	Summary string
	// Features are what the stack must promise. For one that does not, the check is skipped.
	Features []stack.Feature
	// Uses decides what is set up for the check, and which checks may run beside it.
	Uses Uses
	// After lists checks that must have passed first. Choosing this check chooses them too.
	After []reports.CheckID
	// Faults are the ways to make the check fail. Each built-in check has at least one.
	Faults []Fault
	// Timeout bounds one attempt. The default is twice the sum of the profile's limits.
	Timeout time.Duration
	// Run passes by returning what it observed. An error fails the check, unless it comes from Unobserved, Skip or
	// NotApplicable, or says only that the API server did not answer.
	Run func(ctx context.Context, t *T) (observed string, err error)
}

// Group is the part of an ID before its first dot, such as "scale" or "extended".
func Group(id reports.CheckID) string {
	group, _, _ := strings.Cut(string(id), ".")
	return group
}

// Uses is a set of the things that a check works with.
type Uses uint

// What a check can use.
const (
	// UsesRendering is the main service's objects as the stack makes them. No backend is woken.
	UsesRendering Uses = 1 << iota
	// UsesEngine is the runtime level's engine: a plain pod with one replica's devices, or the user's endpoint.
	UsesEngine
	// UsesMainService is the service made from the profile, with one replica's devices.
	UsesMainService
	// UsesOwnService is a service that the check deploys for itself.
	UsesOwnService
	// UsesOwnDevice is one replica's devices for that service.
	UsesOwnDevice
	// UsesAllDevices is every free device, so that no other check can have one meanwhile.
	UsesAllDevices
	// UsesIdleReading is the devices' counters from before any engine held them. Taking it needs a pod of its own.
	UsesIdleReading
	// UsesWholeCluster is for a check that disturbs every service, for example by restarting KEDA. It runs alone.
	UsesWholeCluster
)

// Any reports whether u has at least one of others.
func (u Uses) Any(others Uses) bool { return u&others != 0 }

type statusError struct {
	status reports.Status
	error
}

func (e statusError) Unwrap() error { return e.error }

// Unobserved marks err as the reason that a check could not look, as opposed to a wrong behaviour. It keeps nil.
func Unobserved(err error) error {
	if err == nil {
		return nil
	}
	return statusError{reports.StatusError, err}
}

// Skip gives the reason that a check was not tried.
func Skip(reason string) error { return statusError{reports.StatusSkipped, errors.New(reason)} }

// NotApplicable gives the reason that a check has nothing to judge.
func NotApplicable(reason string) error {
	return statusError{reports.StatusNotApplicable, errors.New(reason)}
}

// Verdict turns what a check's Run returned into its status and message.
func Verdict(observed string, err error) (reports.Status, string) {
	marked, isMarked := errors.AsType[statusError](err)
	switch {
	case isMarked:
		return marked.status, prose.Clauses(err.Error())
	case kube.Unanswered(err):
		return reports.StatusError, prose.Clauses(err.Error())
	case err != nil:
		return reports.StatusFailed, prose.Clauses(err.Error())
	case strings.TrimSpace(observed) == "":
		return reports.StatusError, "the check reported no observation"
	}
	return reports.StatusPassed, prose.Clauses(observed)
}
