package gotest

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/target"
)

// withinTimeout returns a context that interrupts the run in time for its report, before go test's -timeout would
// kill it. It fails if that time-out is too short for the run.
func withinTimeout(
	ctx context.Context, t *testing.T, c config.Config, at target.Description,
) (context.Context, context.CancelFunc, error) {
	deadline, limited := t.Deadline()
	if !limited {
		return ctx, func() {}, nil
	}
	if err := fitsInto(time.Until(deadline), c.Options, at); err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithDeadlineCause(ctx, deadline.Add(-at.WindUp), errors.New("go test's -timeout is near"))
	return ctx, cancel, nil
}

func timeNeeded(at target.Description) time.Duration { return at.FirstSetUp + at.Duration + at.WindUp }

// fitsInto fails if the time left is too short for the run, and gives the command to use.
func fitsInto(left time.Duration, options config.Options, at target.Description) error {
	needed := timeNeeded(at)
	if needed <= left {
		return nil
	}
	why := ""
	if at.FirstSetUp > 0 {
		why = fmt.Sprintf(", of which %s is for installing and building the lab, once", at.FirstSetUp.Round(time.Minute))
	}
	return fmt.Errorf("this run needs about %s%s, but go test's time-out leaves %s; run:\n\n\t%s",
		needed.Round(time.Second), why, left.Round(time.Second), command(options, at))
}

// command is the go test command that has these options, and a time-out of over three times what the run needs.
func command(options config.Options, at target.Description) string {
	const step = 10 * time.Minute
	timeout := (3 * timeNeeded(at)).Truncate(step) + step
	return fmt.Sprintf("go test ./conformance -timeout=%.0fm %s", timeout.Minutes(), options.Arguments("-"))
}
