package harness

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// deployed is what stays the same about a service from one check to the next.
type deployed struct {
	spec   workload.Spec
	handle stack.Service
	// evidence lists the files that hold its objects.
	evidence []string
}

// Apply creates a service of the check's own, from the profile's manifests as edit leaves them.
// The service is removed when the attempt ends.
func (t *T) Apply(ctx context.Context, name string, edit func(workload.Spec)) (*Service, error) {
	if err := t.session.backend.failure(t); err != nil {
		return nil, err
	}
	name = t.OwnName(name)
	created, err := t.deploy(ctx, workload.Of(t.Profile, t.Namespace.Name, name).Altered(edit))
	if err != nil {
		return nil, err
	}
	service := t.serviceOf(created)
	t.Cleanup(service.remove)
	return service, nil
}

// AwaitCold waits until a new service can take requests and has no backend.
func (s *Service) AwaitCold(ctx context.Context) error {
	if err := s.AwaitGateway(ctx); err != nil {
		return err
	}
	return s.AwaitZero(ctx)
}

// deploy has the stack create a service, with any injected fault.
func (t *T) deploy(ctx context.Context, m workload.Spec) (*deployed, error) {
	created := &deployed{spec: m}
	site := stack.Site{
		Cluster: t.Cluster, Namespace: t.Namespace, RunID: t.RunID, StagerImage: t.StagerImage,
		Hide: t.session.outputs.Redactor.Add,
		Keep: func(name string, object client.Object) {
			created.evidence = append(created.evidence, t.KeepYAML(object, "manifests", m.Name(), name+".yaml"))
		},
	}
	if m.Name() == workload.MainService {
		site.InheritedClaim = t.InheritedClaim
	}
	t.seen.addService(m.Name())
	var err error
	created.handle, err = t.Stack.Deploy(ctx, site, t.Sent(m))
	switch {
	case errors.Is(err, stack.ErrRefused):
		return nil, err
	case err != nil:
		return nil, Unobserved(err)
	}
	return created, nil
}

// remove keeps the service's last state and deletes it. It returns when no pod of the service holds a device.
func (s *Service) remove(ctx context.Context) error {
	s.KeepState(ctx)
	what := "the service " + s.Name() + " to go"
	return kube.Await(ctx, what, s.t.Profile.Limits.Drain.Duration, func(ctx context.Context) error {
		if err := s.Handle.Remove(ctx); err != nil {
			return err
		}
		pods, err := s.Replicas(ctx)
		placed := slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName == "" })
		if len(placed) > 0 {
			return errors.New(kube.Describe(placed...))
		}
		return err
	})
}
