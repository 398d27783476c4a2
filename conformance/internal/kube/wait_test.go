package kube_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/assay-project/assay/conformance/internal/kube"
)

func TestAwait(t *testing.T) {
	pending := errors.New("the pod is pending")
	for name, c := range map[string]struct {
		poll func(ctx context.Context, n int) error
		want string
	}{
		"holds after errors": {func(_ context.Context, n int) error { return map[bool]error{true: pending}[n < 3] }, ""},
		"never holds": {
			func(context.Context, int) error { return pending }, "expected a pod within 1m0s, but the pod is pending",
		},
		"cannot hold": {
			func(context.Context, int) error { return kube.Final(pending) }, "expected a pod, but the pod is pending",
		},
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
			err := kube.Await(t.Context(), "a pod", time.Minute, func(ctx context.Context) error {
				polls++
				return c.poll(ctx, polls)
			})
			if (err == nil) != (c.want == "") || err != nil && !strings.HasSuffix(err.Error(), c.want) {
				t.Errorf("%s: %v, want %q", name, err, c.want)
			}
		})
	}
}

func TestADialThatNoticesTheDeadlineFirstHidesNoFinding(t *testing.T) {
	// A dial's timer and the context's go off at the same instant, in either order.
	for range 50 {
		synctest.Test(t, func(t *testing.T) {
			polls := 0
			err := kube.Await(t.Context(), "a free device", time.Minute, func(ctx context.Context) error {
				if polls++; polls == 1 {
					return errors.New("its memory is in use")
				}
				deadline, _ := ctx.Deadline()
				time.Sleep(time.Until(deadline))
				return errors.New("dial: i/o timeout")
			})
			if err == nil || !strings.HasSuffix(err.Error(), "its memory is in use") {
				t.Fatalf("got %v, want what the last whole poll saw", err)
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

func TestOnlyTroubleWithTheAPIServerIsUnanswered(t *testing.T) {
	broken := apierrors.NewInternalError(errors.New("etcd is slow"))
	refused := &url.Error{Op: "Get", URL: "https://localhost", Err: syscall.ECONNREFUSED}
	wrong := errors.New("the backend is scaled to 1")
	for err, want := range map[error]bool{
		broken:                                 true,
		fmt.Errorf("list: %w", refused):        true,
		apierrors.NewTooManyRequests("", 1):    true,
		apierrors.NewUnauthorized("expired"):   true,
		errors.Join(broken, refused):           true,
		errors.Join(broken, wrong):             false,
		fmt.Errorf("%w: %w", wrong, broken):    false,
		apierrors.NewBadRequest("no such key"): false,
		wrong:                                  false,
		nil:                                    false,
	} {
		if got := kube.Unanswered(err); got != want {
			t.Errorf("Unanswered(%v) = %t", err, got)
		}
	}
}

func TestHoldWatchesAWholePeriodDespiteTheAPIServer(t *testing.T) {
	broken := apierrors.NewInternalError(errors.New("etcd is slow"))
	synctest.Test(t, func(t *testing.T) {
		var lapse time.Time
		began := time.Now()
		err := kube.Hold(t.Context(), "rest", time.Minute, func(context.Context) error {
			if lapse.IsZero() && time.Since(began) > 30*time.Second {
				lapse = time.Now()
				return broken
			}
			return nil
		})
		if err != nil || time.Since(lapse) < time.Minute {
			t.Errorf("%v, after watching for %s since the 500", err, time.Since(lapse))
		}
		err = kube.Hold(t.Context(), "rest", time.Minute, func(context.Context) error { return broken })
		if !kube.Unanswered(err) {
			t.Errorf("an API server that stays broken gave %v", err)
		}
	})
}

func TestAllStopsAtTheFirstConditionThatDoesNotHold(t *testing.T) {
	first := errors.New("first")
	err := kube.All(
		func(context.Context) error { return first },
		func(context.Context) error { t.Error("the second was asked"); return nil },
	)(t.Context())
	if !errors.Is(err, first) {
		t.Error(err)
	}
}
