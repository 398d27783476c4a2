package config

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-project/assay/conformance/check"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/reports"
)

// withCustomChecks returns the built-in checks, and after them the user's own. Because they come last, nothing that
// they do to the cluster can help a core check.
func (c Config) withCustomChecks(builtIn []harness.Check) ([]harness.Check, error) {
	known := slices.Clone(builtIn)
	for _, custom := range c.Checks {
		adapted, err := adapt(custom, known)
		if err != nil {
			return nil, fmt.Errorf("the check %q: %w", custom.ID, err)
		}
		known = append(known, adapted)
	}
	return known, nil
}

// adapt refuses a malformed check, and gives a valid one the form of the built-in checks.
func adapt(custom check.Check, earlier []harness.Check) (adapted harness.Check, err error) {
	switch {
	case !custom.ID.Custom():
		return adapted, errors.New("expected an ID such as acme.ecc: a prefix that no built-in check or level has, " +
			"a dot and a name, in lower-case letters, digits and dashes, and at most 63 characters in all")
	case indexOf(earlier, custom.ID) >= 0:
		return adapted, errors.New("another check has that ID")
	case custom.Run == nil:
		return adapted, errors.New("it has no Run")
	case custom.Timeout < 0:
		return adapted, fmt.Errorf("its Timeout is %s, expected a positive time", custom.Timeout)
	}
	adapted = harness.Check{ID: custom.ID, Summary: custom.Summary, After: custom.After, Timeout: custom.Timeout}
	adapted.Run = func(ctx context.Context, t *harness.T) (string, error) { return custom.Run(ctx, (*check.T)(t.Seal())) }
	adapted.Level, err = reports.ParseLevel(string(custom.Level))
	if err != nil {
		return adapted, err
	}
	adapted.Uses = usesAt(adapted.Level)

	for _, id := range custom.After {
		i := indexOf(earlier, id)
		if i < 0 {
			return adapted, fmt.Errorf("its After names %q, which is neither a built-in check nor an earlier one of yours", id)
		}
		if !adapted.Level.Includes(earlier[i].Level) {
			return adapted, fmt.Errorf("its After names %s, so its Level must be at least %s", id, earlier[i].Level)
		}
	}
	adapted.Features, err = stack.ParseFeatures(custom.Features, stack.Features)
	return adapted, err
}

// usesAt is what a user's check of that level may use. Nothing is known of what it does, so it runs alone.
func usesAt(level reports.Level) harness.Uses {
	switch {
	case level.Includes(reports.LevelIntegrated):
		return harness.UsesWholeCluster | harness.UsesMainService
	case level.Includes(reports.LevelRuntime):
		return harness.UsesWholeCluster | harness.UsesEngine
	}
	return harness.UsesWholeCluster
}
