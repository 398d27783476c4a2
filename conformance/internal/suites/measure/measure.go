// Package measure times serving and scaling, for a run with -measure. It judges nothing, and has no part in the claim.
//
// A figure has all its samples or is missing. One that left out the samples that failed would look better than the
// stack is. docs/validate/measuring.md defines each figure.
package measure

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/reports"
)

// The default and the limit of the option samples.
const (
	DefaultSamples = 5
	MostSamples    = 50
)

// mostAttempts is how often one sample is tried if its port-forward drops.
const mostAttempts = 3

// Plan says what a run measures.
type Plan struct {
	Level reports.Level
	// Samples is the number of cycles from zero and back. It sets the number of rounds of requests too.
	Samples int
	// Target is the number of requests that one replica should carry.
	Target int
}

// Uses is what must be set up for measuring at a level.
func Uses(level reports.Level) harness.Uses {
	if level.Includes(reports.LevelIntegrated) {
		return harness.UsesMainService
	}
	return harness.UsesEngine
}

// Scales reports whether the times of scaling are measured.
func (p Plan) Scales() bool { return p.Level == reports.LevelScaleToZero }

// Rounds is the number of rounds of requests at each concurrency, without the warm-up. By default there are enough
// for a gate to judge a tail.
func (p Plan) Rounds() int { return 10 * p.Samples }

func (p Plan) concurrencies() []int { return slices.Compact([]int{1, p.Target}) }

// Take measures what the sheet's plan asks for, and writes each outcome on the sheet as soon as it is known. Nothing
// else may use the engine meanwhile. checks is the report of the checks, which have ended.
//
// An error is the reason for every figure that the sheet still lacks.
func Take(ctx context.Context, t *harness.T, checks *reports.Report, sheet *Sheet) error {
	if Uses(sheet.plan.Level) == harness.UsesEngine {
		return atEngine(ctx, t, sheet)
	}
	service, err := t.Main(ctx)
	if err != nil {
		return err
	}
	defer service.KeepState(ctx)

	// From zero, serving gets one replica, whatever the checks left. Its wake is the warm-up of the cold starts.
	var notAtZero error
	if sheet.plan.Scales() {
		notAtZero = service.StartFromZero(ctx)
	}
	if err := throughGateway(ctx, t, service, sheet); err != nil {
		return err
	}
	if !sheet.plan.Scales() || notAtZero != nil {
		return notAtZero
	}
	return scaling(ctx, t, service, checks, sheet)
}

// atEngine measures the serving of the runtime level's engine.
func atEngine(ctx context.Context, t *harness.T, sheet *Sheet) error {
	engine, err := t.Engine(ctx)
	if err != nil {
		return err
	}
	// The speed of an engine that gives a wrong answer is worth nothing.
	err = despiteDrops(ctx, t, func() error {
		_, err := engine.Answer(ctx, harness.AsJSON)
		return err
	})
	if err != nil {
		return err
	}
	to := path{model: engine, description: "through the API server to the engine's pod"}
	if t.Endpoint != nil {
		to.description = "straight to the endpoint"
	}
	return serving(ctx, t, to, sheet)
}

// throughGateway measures the serving of the main service.
func throughGateway(ctx context.Context, t *harness.T, service *harness.Service, sheet *Sheet) error {
	err := despiteDrops(ctx, t, func() error {
		_, err := service.Wake(ctx, harness.AsJSON)
		return err
	})
	if err != nil {
		return err
	}
	replicas, err := replicaNames(ctx, t, service)
	if err != nil {
		return err
	}
	to := path{model: service.Gateway, description: "through the API server and the gateway to one replica"}
	if len(replicas) != 1 {
		to.description = fmt.Sprintf("through the API server and the gateway to %d replicas", len(replicas))
	}
	to.unchanged = func(ctx context.Context) error {
		now, err := replicaNames(ctx, t, service)
		if err == nil && !slices.Equal(now, replicas) {
			return fmt.Errorf("expected the replicas to stay %q while they were measured, but they are now %q", replicas, now)
		}
		return err
	}
	return serving(ctx, t, to, sheet)
}

// replicaNames waits out a poll that the API server does not answer.
func replicaNames(ctx context.Context, t *harness.T, service *harness.Service) (names []string, err error) {
	err = kube.Await(ctx, "a list of the replicas", t.Profile.Limits.Ready.Duration, func(ctx context.Context) error {
		pods, err := service.Replicas(ctx)
		for _, pod := range pods {
			names = append(names, pod.Name)
		}
		return err
	})
	slices.Sort(names)
	return names, err
}

// despiteDrops takes a step again if it failed only because its port-forward dropped.
func despiteDrops(ctx context.Context, t *harness.T, step func() error) error {
	for attempt := 1; ; attempt++ {
		err := step()
		if !errors.Is(err, kube.ErrDropped) || attempt == mostAttempts || ctx.Err() != nil {
			return err
		}
		t.Say(fmt.Sprintf("a port-forward dropped, so this sample does not count: %v", err))
	}
}
