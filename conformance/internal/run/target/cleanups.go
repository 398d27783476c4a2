package target

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Cleanups is a stack of the steps that undo a run's set-up. It is safe for concurrent use.
type Cleanups struct {
	mu    sync.Mutex // guards steps
	steps []cleanup
}

type cleanup struct {
	what string
	undo func(context.Context) error
}

// Push adds a step. what names it, as in "removing the namespace x".
func (c *Cleanups) Push(what string, undo func(context.Context) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.steps = append(c.steps, cleanup{what, undo})
}

// Pending names the steps that have not ended, in the order in which they run.
func (c *Cleanups) Pending() (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, step := range slices.Backward(c.steps) {
		names = append(names, step.what)
	}
	return names
}

// Run runs the steps, the last one first. A step that fails does not stop the others. Nothing may be pushed meanwhile.
func (c *Cleanups) Run(ctx context.Context, say func(string)) error {
	c.mu.Lock()
	steps := c.steps
	c.mu.Unlock()

	var errs []error
	for i, step := range slices.Backward(steps) {
		say(step.what)
		if err := step.undo(ctx); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", step.what, err))
		}
		c.mu.Lock()
		c.steps = steps[:i]
		c.mu.Unlock()
	}
	return errors.Join(errs...)
}
