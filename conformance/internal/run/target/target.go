// Package target is the places in which a run can take place: nowhere, at an endpoint, in the embedded lab with
// simulated devices or this machine's, or on a named cluster. Each has a file of its own, and a line in find.
package target

import (
	"context"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
)

// Target is one place in which to run.
type Target interface {
	// Describe says what is known of the place before anything is started.
	Describe() Description
	// Diagnose says what would keep a run from working there. It changes nothing.
	Diagnose(context.Context) []doctor.Finding
	// Open provides what the chosen checks need. Each step pushes its own undo onto the Setup's Cleanups, so the
	// caller runs those whether or not Open succeeds.
	Open(context.Context, Setup) (harness.Env, error)
	// Rerun changes options so that a new run uses what this one kept, if it kept anything. It is called after Open.
	Rerun(*config.Options)
}

// Choose finds the place that a Config names, picks the profile for it, and refuses what cannot work there.
// It starts and changes nothing.
func Choose(ctx context.Context, c config.Config) (Target, error) {
	place, err := find(ctx, c)
	if err != nil {
		return nil, err
	}
	reference, err := referenceAt(ctx, c, place)
	if err != nil {
		return nil, err
	}
	return chosen{Target: place, reference: reference}, nil
}

func find(ctx context.Context, c config.Config) (Target, error) {
	switch {
	case c.Endpoint != "":
		return newEndpoint(c)
	case c.Host:
		return newHost(ctx, c)
	case !c.Needs.Cluster:
		return newNowhere(c)
	case c.NamesCluster():
		return newNamedCluster(ctx, c)
	}
	selected, err := selectProfile(c.Device, nil)
	if err != nil {
		return nil, err
	}
	return newLab(ctx, c, selected, nil)
}

// Description is a target as the user is told of it.
type Description struct {
	// Banner is the first line of a run. It says whether the run can be hardware evidence.
	Banner  string
	Profile Profile
	// Duration is about how long the chosen checks take. It is zero if they take next to no time.
	Duration time.Duration
	// FirstSetUp is about how long it takes, before that, to install and build what this host lacks.
	FirstSetUp time.Duration
	// WindUp is the time to leave at the end, for the last evidence, the report and the clean-up.
	WindUp time.Duration
}

// Setup is what a run gives its target to open with.
type Setup struct {
	harness.Outputs
	RunID string
	// ReportDir is the run's report folder.
	ReportDir string
	Cleanups  *Cleanups
}

func oneFinding(subject string, verdict doctor.Verdict, detail string) []doctor.Finding {
	return []doctor.Finding{{Subject: subject, Verdict: verdict, Detail: detail}}
}
