package fake

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httputil"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/test/bufconn"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// service is a gateway that holds requests, and an autoscaler that makes pods for them.
type service struct {
	cluster *Cluster
	spec    workload.Spec
	backend *corev1.Pod
	address *bufconn.Listener
	removed context.Context
	remove  context.CancelFunc
	// refuse answers a request that gets no backend, and scaled hears of each decision of the autoscaler.
	refuse func(http.ResponseWriter, stack.Refusal)
	scaled func(replicas int32)

	mu sync.Mutex // guards the fields below
	// pending counts the requests in flight, peak the most since the autoscaler looked, and admitted all so far.
	pending, peak, admitted int32
	// replicas is what the autoscaler wants, and needed is when the demand last called for so many.
	replicas int32
	needed   time.Time
}

// ServeHTTP holds a request until a backend is ready, and relays it there. The backends take turns.
func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A server notices that a client has left only once the body has been read.
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	turn, pending := s.count(1)
	defer s.count(-1)
	if pending > s.spec.Scaling().Queue {
		s.refuse(w, stack.RefusalQueueFull)
		return
	}
	holding, cancel := context.WithTimeout(r.Context(), s.spec.Scaling().ActivationTimeout)
	defer cancel()
	ready := kube.ReadyOnly(s.pods())
	for len(ready) == 0 {
		if !sleep(holding, period) {
			s.refuse(w, stack.RefusalTimeout)
			return
		}
		ready = kube.ReadyOnly(s.pods())
	}
	proxy := httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", "localhost" },
		Transport:    s.cluster.PodClient(&ready[int(turn)%len(ready)], s.spec.Port()).Transport,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	proxy.ServeHTTP(w, r)
}

// count notes that a request has come or gone.
func (s *service) count(change int32) (admitted, pending int32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending += change
	s.peak = max(s.peak, s.pending)
	s.admitted += max(change, 0)
	return s.admitted, s.pending
}

// wanted follows a rise in demand at once, and a fall once that has lasted.
func (s *service) wanted() int32 {
	s.mu.Lock()
	defer s.mu.Unlock()
	scaling := s.spec.Scaling()
	enough := (s.peak + scaling.Target - 1) / scaling.Target
	enough = max(scaling.Min, min(enough, scaling.Max))
	s.peak = s.pending
	if enough >= s.replicas || time.Since(s.needed) >= scaling.Stabilization {
		s.replicas, s.needed = enough, time.Now()
	}
	return s.replicas
}

func (s *service) scaleTo(replicas int32) {
	s.scaled(replicas)
	staying := slices.DeleteFunc(s.pods(), func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	for range int(replicas) - len(staying) {
		s.cluster.must(s.cluster.Create(s.removed, s.backend.DeepCopy()))
	}
	for _, pod := range staying[min(int(replicas), len(staying)):] {
		s.cluster.must(client.IgnoreNotFound(s.cluster.Delete(s.removed, &pod)))
	}
}

func (s *service) pods() []corev1.Pod {
	pods, err := s.cluster.Pods(s.removed, s.spec.Namespace(), driver{}.Labels(s.spec).AsSelector())
	s.cluster.must(err)
	return pods
}
