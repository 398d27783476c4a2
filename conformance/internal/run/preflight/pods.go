package preflight

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// mostSandboxFailures lets a node's network fail a pod once or twice, as it may just after the node has started.
const mostSandboxFailures = 2

var errNoSandbox = errors.New("the container runtime cannot make the pod's sandbox")

func (l *look) idlePod(devices int) *corev1.Pod {
	return workload.IdlePod(l.spec, devices, l.Profile.Inspection.WithDefaults().Idle)
}

// start runs a pod on the node until the look ends. It does not wait out a failure that kubelet has reported.
func (l *look) start(ctx context.Context, pod *corev1.Pod, limit time.Duration) error {
	starting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		_ = kube.Await(starting, "a pod to get stuck", limit, func(ctx context.Context) error {
			if stuck := l.stuck(ctx); stuck != nil {
				stop(stuck)
			}
			return errors.New("none is")
		})
	}()

	err := l.StartPod(starting, pod, l.node.Name, limit)
	if err == nil {
		l.Cleanup(func(ctx context.Context) error { return l.RemovePod(ctx, pod) })
	}
	if err != nil && starting.Err() != nil {
		return context.Cause(starting)
	}
	return err
}

// stuck says what keeps the look's pod from starting. It is nil if nothing does, or if that cannot be read just now.
func (l *look) stuck(ctx context.Context) error {
	pods, _ := l.Cluster.Pods(ctx, l.Namespace.Name, labels.SelectorFromSet(labels.Set{workload.PlainLabel: "true"}))
	for _, pod := range pods {
		if pod.Status.Phase != corev1.PodPending || pod.DeletionTimestamp != nil {
			continue
		}
		if err := kube.PullFailure(pod); err != nil {
			return err
		}
		var events corev1.EventList
		about := client.MatchingFields{"involvedObject.uid": string(pod.UID), "reason": "FailedCreatePodSandBox"}
		_ = l.Cluster.List(ctx, &events, client.InNamespace(pod.Namespace), about)
		failures := 0
		for _, event := range events.Items {
			failures += max(1, int(event.Count))
			if failures > mostSandboxFailures {
				return fmt.Errorf("%w (%s)", errNoSandbox, event.Message)
			}
		}
	}
	return nil
}

// wasNotPlaced reports whether start failed because the API server, the scheduler or kubelet did not take the pod.
// Another pod may still be taken.
func wasNotPlaced(pod *corev1.Pod, err error) bool {
	isStuck := errors.Is(err, kube.ErrPull) || errors.Is(err, errNoSandbox)
	return !isStuck && (pod.Spec.NodeName == "" || pod.Status.Reason != "")
}

// withRemedy completes the error of start.
func withRemedy(err error) string {
	text := err.Error()
	switch {
	case strings.Contains(text, "no space left"):
		return text + "; give the container runtime's folder on the node more disk"
	case errors.Is(err, kube.ErrPull):
		return text + "; " + kube.PullRemedy
	case errors.Is(err, errNoSandbox):
		return text + "; make sure that the node has the runtime of the profile's runtimeClassName, and a pod network"
	}
	return text + "; run with -keep, and see `kubectl get events` in the run's namespace"
}
