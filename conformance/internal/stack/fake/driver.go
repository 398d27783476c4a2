package fake

import (
	"context"
	"net"
	"net/http"

	"google.golang.org/grpc/test/bufconn"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// Stack returns the least that a stack can be: it makes no Deployment, and has none of the optional interfaces.
func (c *Cluster) Stack() stack.Stack {
	return stack.Stack{Driver: driver{c}, Name: "fake", Container: workload.Container}
}

type driver struct{ cluster *Cluster }

func (driver) Accepts(workload.Spec) ([]string, error) { return nil, nil }

func (driver) Labels(m workload.Spec) labels.Set { return labels.Set{workload.ServiceLabel: m.Name()} }

func (d driver) Deploy(_ context.Context, _ stack.Site, m workload.Spec) (stack.Service, error) {
	return d.newService(m).start(), nil
}

// backend is a replica that drains by sleeping, as a plain Deployment's would.
func (d driver) backend(m workload.Spec) *corev1.Pod {
	pod := workload.BackendPod(m, Image)
	pod.GenerateName, pod.Labels = m.Name()+"-", d.Labels(m)
	if m.Drains() {
		wait := &corev1.SleepAction{Seconds: int64(m.Scaling().DrainTimeout.Seconds())}
		pod.Spec.Containers[0].Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: wait}}
	}
	return pod
}

func (d driver) newService(m workload.Spec) *service {
	s := &service{
		cluster: d.cluster, spec: m, backend: d.backend(m), address: bufconn.Listen(bufferSize),
		refuse: func(w http.ResponseWriter, why stack.Refusal) {
			http.Error(w, string(why), http.StatusServiceUnavailable)
		},
		scaled: func(int32) {},
	}
	s.removed, s.remove = context.WithCancel(d.cluster.t.Context())
	return s
}

// start runs the gateway and the autoscaler until the service is removed.
func (s *service) start() *service {
	gateway := &http.Server{Handler: s}
	s.cluster.running.Go(func() { _ = gateway.Serve(s.address) })
	s.cluster.running.Go(func() {
		defer gateway.Close()
		for sleep(s.removed, period) {
			s.scaleTo(s.wanted())
		}
		s.scaleTo(0)
	})
	return s
}

func (s *service) Ready(context.Context) error { return s.removed.Err() }

func (s *service) Client() probe.Client {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) { return s.address.DialContext(ctx) }
	return probe.Through(&http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}})
}

func (s *service) Deployment() string { return "" }

func (s *service) Status(context.Context) (stack.Status, error) { return stack.Status{}, nil }

func (s *service) Remove(context.Context) error {
	s.remove()
	return nil
}
