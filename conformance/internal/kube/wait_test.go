package kube_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assay-project/assay/conformance/internal/kube"
)

func TestAwait(t *testing.T) {
	pending := errors.New("the pod is pending")
	for name, c := range map[string]struct {
		poll func(ctx context.Context, n int) error
		want string
	}{
		"holds after errors": {func(_ context.Context, n int) error { return map[bool]error{true: pending}[n < 3] }, ""},
		"never holds":        {func(context.Context, int) error { return pending }, "expected a pod within 1m0s, but the pod is pending"},
		"cannot hold":        {func(context.Context, int) error { return kube.Final(pending) }, "expected a pod, but the pod is pending"},
		"the last poll is cut short": {func(ctx context.Context, n int) error {
			if n > 1 {
				<-ctx.Done()
				return ctx.Err()
			}
			return pending
		}, "but the pod is pending"},
	} {
		synctest.Test(t, func(t *testing.T) {
			polls := 0
			err := kube.Await(t.Context(), "a pod", time.Minute, func(ctx context.Context) error { polls++; return c.poll(ctx, polls) })
			if (err == nil) != (c.want == "") || err != nil && !strings.HasSuffix(err.Error(), c.want) {
				t.Errorf("%s: %v, want %q", name, err, c.want)
			}
		})
	}
}

func TestHoldFailsOnALapseAtTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		err := kube.Hold(t.Context(), "rest", time.Minute, func(context.Context) error {
			if time.Since(began) >= time.Minute {
				return errors.New("it woke")
			}
			return nil
		})
		if err == nil {
			t.Error("held")
		}
	})
}
