package harness

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

type inconclusiveError struct{ error }

func (e inconclusiveError) Unwrap() error { return e.error }

// Inconclusive is Unobserved for an attempt that only its timing spoiled, and that saw nothing wrong. The runner
// makes another.
func Inconclusive(err error) error { return Unobserved(inconclusiveError{err}) }

// IsInconclusive reports whether err comes from Inconclusive.
func IsInconclusive(err error) bool { return errors.As(err, new(inconclusiveError)) }

// unlessLeft returns err, the outcome of some work with a pod. If that went wrong and the pod has been removed, the
// work is Inconclusive: an autoscaler may have decided on the removal before the check began.
func (t *T) unlessLeft(ctx context.Context, pod *corev1.Pod, err error) error {
	if err != nil && pod != nil && t.Cluster.HasLeft(ctx, pod) {
		return Inconclusive(fmt.Errorf("the pod %s was removed while it was being examined", pod.Name))
	}
	return err
}

// UnlessLeft returns err, unless the engine's pod has been removed. Its work is then Inconclusive.
func (m Model) UnlessLeft(ctx context.Context, err error) error {
	return m.t.unlessLeft(ctx, m.Pod, err)
}
