package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/internal/hub"
)

// modelHub asks the hub from this host. That the host cannot reach it proves nothing about the nodes.
func modelHub(ctx context.Context, needs Needs) (Verdict, string) {
	m := needs.Spec
	kind, mirror, _ := m.Hub()
	endpoint := cmp.Or(mirror, kind.PublicEndpoint())
	source := m.Model()
	model := m.ModelPath()
	if source.Revision != "" {
		model += " at " + source.Revision
	}
	hasToken := source.HasSecret || hasVariable(m.Env(), "HF_TOKEN", "MODELSCOPE_API_TOKEN")

	err := kind.Lookup(ctx, endpoint, m.ModelPath(), source.Revision)
	saidNo := errors.Is(err, hub.ErrNotFound) || errors.Is(err, hub.ErrRefused)
	switch {
	case saidNo && hasToken:
		return Warning, fmt.Sprintf("%s does not show %s without a token, and the doctor does not send yours",
			endpoint, model)
	case saidNo:
		return Problem, fmt.Sprintf("%s from %s: %v; correct model.source in the profile's service.yaml, or -hub-endpoint",
			model, endpoint, err)
	case err != nil:
		return Warning, fmt.Sprintf("this host cannot look up %s: %v; if the nodes cannot reach %s either, use -hub-endpoint",
			model, err, endpoint)
	case kind == hub.ModelScope && strings.HasPrefix(endpoint, "http://"):
		return Warning, fmt.Sprintf("%s has %s, but ModelScope's client before 1.38 speaks only HTTPS; "+
			"check the version in the engine's image", endpoint, model)
	}
	return OK, fmt.Sprintf("%s has %s", endpoint, model)
}

func hasVariable(env []corev1.EnvVar, names ...string) bool {
	return slices.ContainsFunc(env, func(variable corev1.EnvVar) bool { return slices.Contains(names, variable.Name) })
}
