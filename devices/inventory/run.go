package inventory

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// Run runs the tool on this host and parses what it prints. Raw is set even if the tool fails.
// If the tool is not installed, the error wraps exec.ErrNotFound.
func (t Tool) Run(ctx context.Context) (Inventory, error) {
	if err := t.Validate(); err != nil {
		return Inventory{}, err
	}
	var output bounded
	command := exec.CommandContext(ctx, t.Command[0], t.Command[1:]...)
	command.Stdout, command.Stderr, command.WaitDelay = &output, &output, time.Second
	if err := command.Run(); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		raw := string(output)
		if raw != "" {
			err = fmt.Errorf("%w: %q", err, start(raw))
		}
		return Inventory{Raw: raw, Simulated: simulatedMark.MatchString(raw)}, fmt.Errorf("running %s: %w", strings.Join(t.Command, " "), err)
	}
	return t.Parse(output)
}

// bounded keeps one byte more than Parse accepts, so that Parse can refuse it.
type bounded []byte

func (b *bounded) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), MaxOutputBytes+1-len(*b))]...)
	return len(p), nil
}
