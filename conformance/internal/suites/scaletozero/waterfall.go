package scaletozero

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/reports"
)

// coldStart is when the suite first saw each step of a start. Kubernetes' own times have only
// whole seconds, and come from other clocks.
type coldStart struct {
	sent, created, scheduled, running, ready time.Time

	done chan struct{}
}

// watchStart follows the backend from now until it is ready.
func watchStart(ctx context.Context, service *harness.Service) *coldStart {
	s := &coldStart{sent: time.Now(), done: make(chan struct{})}
	go func() {
		defer close(s.done)
		_ = kube.Await(ctx, "a start", service.Gateway.Limit, func(ctx context.Context) error { // the check itself judges
			pods, err := service.Replicas(ctx)
			for _, pod := range pods {
				s.note(ctx, service, pod)
			}
			if s.ready.IsZero() {
				return errors.Join(err, errors.New("not ready"))
			}
			return nil
		})
	}()
	return s
}

func (s *coldStart) note(ctx context.Context, service *harness.Service, pod corev1.Pod) {
	running := kube.Ready(pod) || s.running.IsZero() && service.KubeletSaid("Started", &pod)(ctx) == nil
	for step, reached := range map[*time.Time]bool{&s.created: true, &s.scheduled: pod.Spec.NodeName != "", &s.running: running, &s.ready: kube.Ready(pod)} {
		if reached && step.IsZero() {
			*step = time.Now()
		}
	}
}

// record puts the waterfall into the report. A gateway that probes pods itself may get a token
// before kubelet calls the pod ready, so the last two phases both start where the load ends.
func (s *coldStart) record(run *harness.Run, firstToken time.Time) {
	run.Time("cold start", firstToken.Sub(s.sent))
	if <-s.done; s.ready.IsZero() {
		return
	}
	run.Time("readiness", s.ready.Sub(s.created))
	loaded := slices.MinFunc([]time.Time{s.ready, firstToken}, time.Time.Compare)
	running := slices.MinFunc([]time.Time{s.running, loaded}, time.Time.Compare)
	add := func(name string, from, to time.Time) {
		run.Report.ColdStart = append(run.Report.ColdStart, reports.Phase{
			Name: name, Start: reports.SecondsOf(from.Sub(s.sent)), Duration: reports.SecondsOf(max(0, to.Sub(from))),
		})
	}
	run.Report.ColdStart = nil
	add("wake", s.sent, s.created)
	add("schedule", s.created, s.scheduled)
	add("pull and start", s.scheduled, running)
	add("load", running, loaded)
	add("ready", loaded, s.ready)
	add("first token", loaded, firstToken)
}
