package main

import (
	"context"
	"fmt"
	"time"
)

// timeToStop is how long work has after a signal to remove its temporary files.
const timeToStop = 250 * time.Millisecond

// untilStopped does work, and gives up on it when ctx ends, as it does on SIGINT and SIGTERM. Work that does not watch
// ctx, such as hashing or printing, goes on until the program exits. Work that was cut short gives no verdict.
func untilStopped(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		if err == nil || ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(timeToStop):
		}
	}
	return fmt.Errorf("stopped: %w", context.Cause(ctx))
}
