// Package rendering checks that the objects made for a profile say what the profile asks for.
package rendering

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// backend is a rendered backend beside the manifests that it should follow from.
type backend struct {
	want     workload.Spec
	template *corev1.PodTemplateSpec
	pod      *corev1.PodSpec
	engine   *corev1.Container
	// claims are the ResourceClaimTemplates that came with it.
	claims []*resourcev1.ResourceClaimTemplate
	// labels are those by which the stack knows its backends.
	labels labels.Set
}

// backendOf has no engine if the pod lacks that container.
func backendOf(s stack.Stack, want workload.Spec, template *corev1.PodTemplateSpec) backend {
	engine := kube.Container(&template.Spec, s.Container)
	return backend{want: want, template: template, pod: &template.Spec, engine: engine, labels: s.Labels(want)}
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
	get  func(context.Context, *harness.T) (backend, error)
}

// ofEachBackend judges the rendering of the profile as it is declared, if the stack can show that with no cluster.
// Where the stack runs, it also judges the objects that it really made.
func ofEachBackend(judge requirement) func(context.Context, *harness.T) (string, error) {
	return func(ctx context.Context, t *harness.T) (string, error) {
		var sources []source
		if _, renders := t.Stack.Driver.(stack.Renderer); renders {
			sources = append(sources, source{"as rendered", rendered})
		}
		if t.Deploys {
			sources = append(sources, source{"in the cluster", deployed})
		}
		var observed []string
		for _, source := range sources {
			b, err := source.get(ctx, t)
			if err != nil {
				return "", err
			}
			if b.engine == nil {
				return "", fmt.Errorf("%s, the backend has no container named %s", source.name, t.Stack.Container)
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

func rendered(_ context.Context, t *harness.T) (backend, error) {
	want := workload.Main(t.Declared)
	keep := func(name string, value any) { t.KeepYAML(value, "rendered", name+".yaml") }
	made, err := t.Stack.Driver.(stack.Renderer).Render(t.Sent(want), keep)
	if err != nil {
		return backend{}, err
	}
	b := backendOf(t.Stack, want, made.Template)
	b.claims = made.Claims
	return b, nil
}

func deployed(ctx context.Context, t *harness.T) (backend, error) {
	service, template, err := t.Rendered(ctx)
	if err != nil {
		return backend{}, err
	}
	t.KeepYAML(template, "rendered", "backend-in-cluster.yaml")
	b := backendOf(t.Stack, service.Spec, template)
	b.claims, err = claimTemplates(ctx, t, b.pod)
	return b, err
}
