package checks

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/suites/extended"
	"github.com/assay-project/assay/conformance/internal/workload"
	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// privateModel is the model of a second service, which has a key of its own.
const privateModel = "private"

const routerRestarting harness.Moment = "the router restarts"

// Router checks the one address for all models of a namespace.
var Router = harness.Check{
	ID:    "extended.router",
	Level: reports.LevelScaleToZero,
	Summary: "A `ModelRouter` lists a new model with no restart, and only to a key that opens it. " +
		"Listing wakes nothing. " +
		"An unknown model, or one that the key does not open, is refused and wakes nothing. " +
		"A cold model gives real output. " +
		"A rollout of the router cuts no stream",
	Features: []stack.Feature{stack.FeatureRouter},
	// A listing offers its key to every service of the run, and another check may be counting its own refusals.
	Uses: harness.UsesMainService | harness.UsesOwnService | harness.UsesWholeCluster,
	Faults: []harness.Fault{
		{
			Name: "unlocked-model", Does: "The router's second model asks for no key", Cause: "a key that does not open it",
			Tamper: func(m workload.Spec) { m.Service.Spec.Endpoint.Authentication = nil },
		},
		{
			Name: "killed-router", Does: "The router is killed during its rollout", Cause: "a stream under load",
			When: routerRestarting,
			Act: func(ctx context.Context, t *harness.T) error {
				return extended.KillMatching(ctx, t, routerv1.LabelRouter)
			},
		},
	},
	Run: harness.OnMain(router),
}

func router(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	if err := service.StartFromZero(ctx); err != nil {
		return "", err
	}
	router, err := AddRouter(ctx, t, "models", routerv1.ModelRouterSpec{ImagePullSecrets: service.PullSecrets()})
	if err != nil {
		return "", err
	}
	private, err := addPrivateService(ctx, t)
	if err != nil {
		return "", harness.Unobserved(err)
	}

	// Each of these has a name to ask for, and a key.
	main, owner := router.To(service), router.To(private)
	stranger, lost := main, main
	stranger.Name, lost.Name = privateModel, "no-such-model"
	if err := t.Await(ctx, "the router to list both models", t.Profile.Limits.Ready.Duration,
		kube.All(lists(main), lists(owner))); err != nil {
		return "", err
	}
	err = kube.All(
		hides(stranger),
		answers(stranger, http.StatusNotFound),
		answers(lost, http.StatusNotFound),
		func(ctx context.Context) error { return extended.StaysAtZero(ctx, t, service) },
		private.NoDemand,
		answers(owner, http.StatusServiceUnavailable),
	)(ctx)
	if err != nil {
		return "", err
	}

	routed := *service
	routed.Gateway = main
	if _, err := routed.Wake(ctx, harness.AsStream); err != nil {
		return "", err
	}
	observed, err := extended.UnderLoad(ctx, t, service, extended.Restart{
		What: "the router", Namespace: t.Namespace.Name, Selector: router.Selector(), Through: &main,
		Begin: func(ctx context.Context, _ []corev1.Pod) error { return router.Roll(ctx) }, Begun: routerRestarting,
	})
	return "each key saw and reached only its own models; nothing woke until a model was asked for, which then gave " +
		"real output; " + observed, err
}

// addPrivateService has a backend that fits no node, so a request that is let in gets reject mode's 503.
func addPrivateService(ctx context.Context, t *harness.T) (*harness.Service, error) {
	service, err := t.Apply(ctx, privateModel, func(m workload.Spec) {
		m.Disposable()
		m.Unschedulable()
		spec := &m.Service.Spec
		spec.Runtime.ArgsOverride = append(spec.Runtime.ArgsOverride, "--served-model-name="+privateModel)
		spec.Endpoint.ColdStart.Mode = v1alpha1.ColdStartReject
		spec.Endpoint.Authentication = &v1alpha1.Authentication{SecretRef: v1alpha1.SecretKeyRef{Key: "key"}}
	})
	if err != nil {
		return nil, err
	}
	return service, service.AwaitCold(ctx)
}

func isListed(ctx context.Context, model harness.Model) (bool, error) {
	list := model.Client.Engine(ctx)
	if len(list.Models) == 0 {
		return false, fmt.Errorf("/v1/models lists no model: %s", list.Reason)
	}
	return slices.ContainsFunc(list.Models, func(listed probe.Model) bool { return listed.ID == model.Name }), nil
}

func lists(model harness.Model) kube.Condition {
	return func(ctx context.Context) error {
		listed, err := isListed(ctx, model)
		if err == nil && !listed {
			return fmt.Errorf("/v1/models lacks %q", model.Name)
		}
		return err
	}
}

func hides(model harness.Model) kube.Condition {
	return func(ctx context.Context) error {
		listed, err := isListed(ctx, model)
		if listed {
			return fmt.Errorf("/v1/models shows %q to a key that does not open it", model.Name)
		}
		return err
	}
}

func answers(model harness.Model, status int) kube.Condition {
	return func(ctx context.Context) error {
		got := model.Question(ctx, harness.AsJSON)
		if got.Status != status {
			wrong := fmt.Errorf("a request for %q got %d, expected %d: %.200s", model.Name, got.Status, status, got.Body)
			return errors.Join(wrong, got.TransportErr())
		}
		return nil
	}
}
