// Package rendering checks that the objects made for a profile say what the profile asks for.
package rendering

import (
	"context"
	"errors"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/render"
	"github.com/assay-project/assay/reports"
)

// Suite is the rendering level.
var Suite = harness.Suite{
	Name: string(reports.LevelRendering),
	Checks: []harness.Check{
		{ID: reports.CheckRenderingWorkload, Run: ofEachBackend(workload)},
		{ID: reports.CheckRenderingResources, Run: ofEachBackend(resources)},
		{ID: reports.CheckRenderingMounts, Run: ofEachBackend(mounts)},
		{ID: reports.CheckRenderingProbes, Run: ofEachBackend(probes)},
	},
}

// backend is a rendered backend beside the manifests that it should follow from.
type backend struct {
	want     harness.Manifests
	template *corev1.PodTemplateSpec
	pod      *corev1.PodSpec
	engine   *corev1.Container
}

// findings collects every way in which a backend differs from what was asked for.
type findings []string

func (f *findings) require(holds bool, format string, args ...any) {
	if !holds {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

// requirement judges one backend, and says what it saw.
type requirement func(b backend, f *findings) (observed string)

type source struct {
	name string
	get  func(context.Context, *harness.Run) (harness.Manifests, *appsv1.Deployment, error)
}

// ofEachBackend judges the reference operator's pure rendering of the profile as it is declared, and,
// where an operator runs, the objects that this operator really made.
func ofEachBackend(judge requirement) func(context.Context, *harness.Run) (string, error) {
	return func(ctx context.Context, run *harness.Run) (string, error) {
		var sources []source
		if run.Operator.Reference {
			sources = append(sources, source{"as rendered", rendered})
		}
		if run.Operator.Deployed {
			sources = append(sources, source{"in the cluster", deployed})
		}
		var observed []string
		for _, source := range sources {
			want, deployment, err := source.get(ctx, run)
			if err != nil {
				return "", err
			}
			b := backend{want: want, template: &deployment.Spec.Template, pod: &deployment.Spec.Template.Spec}
			if b.engine = kube.Container(b.pod, v1alpha1.ServingContainer); b.engine == nil {
				return "", fmt.Errorf("%s, the backend has no container named %s", source.name, v1alpha1.ServingContainer)
			}
			var f findings
			seen := judge(b, &f)
			if len(f) > 0 {
				return "", errors.New(source.name + ", " + strings.Join(f, "; "))
			}
			if len(observed) > 0 {
				seen = "the backend follows its manifests too"
			}
			observed = append(observed, source.name+", "+seen)
		}
		return strings.Join(observed, "; "), nil
	}
}

func rendered(_ context.Context, run *harness.Run) (harness.Manifests, *appsv1.Deployment, error) {
	want := harness.MainManifests(run.Declared)
	sent := run.Sent(want)
	children, err := render.Render(sent.Service, sent.Runtime, render.Images{Gateway: "assay-gateway", Operator: "assay-operator"})
	if err != nil {
		return want, nil, err
	}
	run.KeepYAML(sent.Runtime, "rendered", "runtime.yaml")
	run.KeepYAML(sent.Service, "rendered", "service.yaml")
	run.KeepYAML(children.Objects(), "rendered", "children.yaml")
	return want, children.Backend, nil
}

func deployed(ctx context.Context, run *harness.Run) (want harness.Manifests, backend *appsv1.Deployment, err error) {
	service, err := run.Applied(ctx)
	if err != nil {
		return want, nil, err
	}
	if backend, err = service.AwaitBackend(ctx); err != nil {
		return want, nil, err
	}
	run.KeepYAML(backend, "rendered", "backend-in-cluster.yaml")
	return service.Manifests, backend, nil
}
