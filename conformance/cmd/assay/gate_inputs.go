package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assay-project/assay/conformance/internal/release/publish"
	"github.com/assay-project/assay/internal/reporting/gate"
)

// gateInputs are the candidate and the evidence, as the command line names them.
type gateInputs struct{ images, reports, baselines []string }

// decide fetches the reports, and has the gate judge them.
func (in gateInputs) decide(o *opener, policy *gate.Policy) (*gate.Decision, error) {
	names, images, err := in.whereToLook()
	if err != nil {
		return nil, err
	}
	trusted, err := policy.LoadKeys()
	if err != nil {
		return nil, err
	}
	evidence, err := o.all(names, trusted)
	if err != nil {
		return nil, err
	}
	for _, image := range evidence.bare {
		o.cmd.PrintErrln("assay:", noneAttached(image))
	}
	baselines, err := o.all(in.baselines, trusted)
	if err == nil && len(baselines.bare) > 0 {
		err = noneAttached(baselines.bare[0])
	}
	if err != nil {
		return nil, fmt.Errorf("baseline: %w", err)
	}

	// An image that brought reports is the candidate, under the digest that they were fetched for.
	policy.Images = slices.Concat(policy.Images, images, evidence.images)
	return gate.Check(policy, gate.Evidence{Reports: evidence.forGate(), Baselines: baselines.forGate()}, time.Now())
}

func (all opened) forGate() []gate.Source {
	var sources []gate.Source
	for _, source := range all.sources {
		sources = append(sources, gate.Source(source))
	}
	return sources
}

// whereToLook returns the names of the reports, and the images that must have run besides those among the names.
// A gate that is given reports asks no registry about its images.
func (in gateInputs) whereToLook() (names, images []string, err error) {
	if len(in.reports) > 0 {
		return in.reports, in.images, nil
	}
	for _, image := range in.images {
		ref, notInARegistry := publish.ParseReference(image)
		if notInARegistry != nil {
			images = append(images, image)
			continue
		}
		names = append(names, publish.Scheme+ref.String())
	}
	if len(names) == 0 {
		return nil, nil, errors.New("expected at least one report, or an --image with reports attached to it, " +
			"as REGISTRY/REPOSITORY@DIGEST or REGISTRY/REPOSITORY:TAG")
	}
	return names, images, nil
}
