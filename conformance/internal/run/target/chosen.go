package target

import (
	"context"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/accuracy"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
)

// chosen is a place with what every place has: the profile's warnings, and the reference for extended.accuracy.
type chosen struct {
	Target
	reference *accuracy.Reference
}

func (c chosen) warnings() []string { return c.Describe().Profile.Declared.Warnings }

func (c chosen) Diagnose(ctx context.Context) []doctor.Finding {
	findings := c.Target.Diagnose(ctx)
	for _, warning := range c.warnings() {
		findings = append(findings, oneFinding("profile", doctor.Warning, warning)...)
	}
	return findings
}

func (c chosen) Open(ctx context.Context, setup Setup) (harness.Env, error) {
	for _, warning := range c.warnings() {
		setup.Say("warning: " + prose.Printable(warning))
	}
	env, err := c.Target.Open(ctx, setup)
	env.Reference = c.reference
	return env, err
}
