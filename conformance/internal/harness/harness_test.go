package harness_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/harnesstest"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/render"
	"github.com/assay-project/assay/reports"
)

func TestOnlyAnObservationWithNoErrorPasses(t *testing.T) {
	wrong := errors.New("wrong")
	broken := apierrors.NewInternalError(wrong)
	for _, c := range []struct {
		observed string
		err      error
		want     reports.Status
	}{
		{"seen", nil, reports.StatusPassed},
		{"", nil, reports.StatusError},
		{"seen", wrong, reports.StatusFailed},
		{"seen", fmt.Errorf("waiting: %w", harness.Unobserved(wrong)), reports.StatusError},
		{"seen", fmt.Errorf("expected rest, but %w", broken), reports.StatusError},
		{"seen", errors.Join(wrong, broken), reports.StatusFailed},
		{"seen", harness.Inconclusive(wrong), reports.StatusError},
		{"seen", harness.Skip("no"), reports.StatusSkipped},
		{"seen", harness.NotApplicable("no"), reports.StatusNotApplicable},
	} {
		if got, _ := harness.Verdict(c.observed, c.err); got != c.want {
			t.Errorf("%q and %v give %s, want %s", c.observed, c.err, got, c.want)
		}
	}
}

// The API server has the CRDs, and no operator and no kubelet: the test stands in for those.
func TestAttemptsOnARealAPIServer(t *testing.T) {
	cluster := kubetest.Start(t, "../../../operator/chart/assay/crds")
	profile := devices.All()[0].Simulated("127.0.0.1:1/stub")
	profile.Limits.ScaleDown.Duration, profile.Limits.ColdStart.Duration = time.Second, time.Second
	newSession := func(t *testing.T, name string) *harness.Session {
		return harnesstest.NewSession(t, cluster, noctaya.Reference(), profile, name, func(string) {})
	}
	// withBackend returns the main service, with a backend that is scaled to 1 and never has a pod.
	withBackend := func(g Gomega, attempt *harness.T) *harness.Service {
		service, err := attempt.Applied(t.Context())
		g.Expect(err).NotTo(HaveOccurred())
		children, err := render.Render(service.Service, service.Runtime, render.Images{Gateway: "gateway"})
		g.Expect(err).NotTo(HaveOccurred())
		children.Backend.Spec.Replicas = new(int32(1))
		g.Expect(client.IgnoreAlreadyExists(cluster.Create(t.Context(), children.Backend))).To(Succeed())
		return service
	}

	t.Run("checks side by side link only their own evidence", func(t *testing.T) {
		session := newSession(t, "evidence")
		attempts := []*harness.T{session.NewT("a.one", 1), session.NewT("a.two", 1)}
		var keeping sync.WaitGroup
		for _, attempt := range attempts {
			keeping.Go(func() {
				for range 50 {
					attempt.KeepJSONLine("line", string(attempt.ID()))
				}
			})
		}
		keeping.Wait()
		for _, attempt := range attempts {
			NewWithT(t).Expect(attempt.Kept()).To(Equal([]string{"evidence/" + string(attempt.ID())}))
		}
	})

	t.Run("a check's own service goes when its attempt ends, and a retry's has another name", func(t *testing.T) {
		g, session := NewWithT(t), newSession(t, "own")
		services := func() (names []string) {
			var list v1alpha1.LLMServiceList
			g.Expect(cluster.List(t.Context(), &list, client.InNamespace("own"))).To(Succeed())
			for _, service := range list.Items {
				names = append(names, service.Name)
			}
			return names
		}
		first, second := session.NewT("a.one", 1), session.NewT("a.one", 2)
		for _, attempt := range []*harness.T{first, second} {
			_, err := attempt.Apply(t.Context(), "mine", workload.Spec.Disposable)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(cluster.Create(t.Context(), portless("own", services()))).To(Succeed())
		}
		var seenFirst []string
		first.Cleanup(func(context.Context) error { seenFirst = services(); return errors.New("stuck") })
		g.Expect(first.End(t.Context())).To(MatchError("stuck"))
		g.Expect(seenFirst).To(Equal([]string{"mine", "mine-2"}))
		g.Expect(services()).To(Equal([]string{"mine-2"}))
	})

	t.Run("a backend that never rests is waited for once, but judged each time", func(t *testing.T) {
		g, session := NewWithT(t), newSession(t, "restless")
		g.Expect(withBackend(g, session.NewT("a.idle", 1)).AwaitZero(t.Context())).
			To(MatchError(ContainSubstring("is scaled to 1")))
		later := withBackend(g, session.NewT("a.cold", 1))
		g.Expect(later.StartFromZero(t.Context())).
			To(MatchError("not run, because the main service never scaled to zero; see a.idle"))
		status, _ := harness.Verdict("", later.AwaitZero(t.Context()))
		g.Expect(status).To(Equal(reports.StatusFailed))
	})

	t.Run("work with a pod is inconclusive only if the pod was removed", func(t *testing.T) {
		g, attempt := NewWithT(t), newSession(t, "leaving").NewT("a.one", 1)
		// Examining it always fails, since its node does not exist.
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "leaving", Name: "replica"},
			Spec:       corev1.PodSpec{NodeName: "none", Containers: []corev1.Container{{Name: "main", Image: "none"}}},
		}
		g.Expect(cluster.Create(t.Context(), pod)).To(Succeed())
		_, err := attempt.Examine(t.Context(), pod)
		g.Expect(err).To(MatchError(ContainSubstring("not found")))
		g.Expect(harness.IsInconclusive(err)).To(BeFalse())

		g.Expect(cluster.Delete(t.Context(), pod.DeepCopy())).To(Succeed())
		_, err = attempt.Examine(t.Context(), pod)
		g.Expect(err).To(MatchError(ContainSubstring("was removed")))
		g.Expect(harness.IsInconclusive(err)).To(BeTrue())
	})

	t.Run("a backend that never starts is waited for once", func(t *testing.T) {
		g, session := NewWithT(t), newSession(t, "unready")
		_, _, err := withBackend(g, session.NewT("a.first", 1)).Warm(t.Context())
		g.Expect(err).To(MatchError(ContainSubstring("there is no pod")))
		_, err = session.NewT("a.second", 1).Main(t.Context())
		g.Expect(err).To(MatchError("not run, because no backend of the main service ever became ready; see a.first"))
	})
}

// portless is a Service for the last of names that leads nowhere, so that a request to that gateway fails at once.
func portless(namespace string, names []string) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: names[len(names)-1]},
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone},
	}
}
