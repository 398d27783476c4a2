package rendering

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
)

// claim is the part of rendering.resources that is about accelerators, under DRA.
func claim(b backend, f *findings) {
	class, count := b.want.DeviceClass(), b.want.Accelerators()
	claimed := 0
	for _, entry := range b.pod.ResourceClaims {
		i := slices.IndexFunc(b.claims, func(template *resourcev1.ResourceClaimTemplate) bool {
			return entry.ResourceClaimTemplateName != nil && template.Name == *entry.ResourceClaimTemplateName
		})
		f.require(i >= 0,
			"the pod's claim %s comes from no template, so a replica would not get devices of its own", entry.Name)
		if i < 0 {
			continue
		}
		spec := b.claims[i].Spec.Spec
		claimed += allocation.Claimed(spec, class)
		for _, request := range spec.Devices.Requests {
			var alone resourcev1.ResourceClaimSpec
			alone.Devices.Requests = []resourcev1.DeviceRequest{request}
			f.require(allocation.Claimed(alone, class) > 0,
				"the request %s of the claim %s is not for a number of %s", request.Name, entry.Name, class)
			f.require(uses(*b.engine, entry.Name, request.Name),
				"the engine does not use the request %s of the claim %s", request.Name, entry.Name)
		}
	}
	f.require(claimed == count, "the claims set the limit of %s at %d, expected %d", class, claimed, count)

	for _, other := range slices.Concat(b.pod.InitContainers, b.pod.Containers) {
		f.require(other.Name == b.engine.Name || len(other.Resources.Claims) == 0,
			"the container %s uses a claim too", other.Name)
	}
	resource := b.want.CountedAs()
	held := allocation.Limit(b.pod, resource)
	f.require(held == 0, "the pod holds %d of %s besides its claims", held, resource)
}

// uses reports whether a container gets the devices of one request of a claim.
func uses(container corev1.Container, claim, request string) bool {
	return slices.ContainsFunc(container.Resources.Claims, func(used corev1.ResourceClaim) bool {
		return used.Name == claim && (used.Request == "" || used.Request == request)
	})
}

// claimTemplates reads the templates that a backend in the cluster names. An operator may make them after it.
func claimTemplates(
	ctx context.Context, t *harness.T, pod *corev1.PodSpec,
) (templates []*resourcev1.ResourceClaimTemplate, _ error) {
	for _, entry := range pod.ResourceClaims {
		if entry.ResourceClaimTemplateName == nil {
			continue
		}
		template := &resourcev1.ResourceClaimTemplate{}
		key := client.ObjectKey{Namespace: t.Namespace.Name, Name: *entry.ResourceClaimTemplateName}
		what := fmt.Sprintf("the ResourceClaimTemplate %s, which the backend names", key.Name)
		err := t.Await(ctx, what, t.Profile.Limits.Ready.Duration, func(ctx context.Context) error {
			return t.Cluster.Get(ctx, key, template)
		})
		if err != nil {
			return nil, err
		}
		t.KeepYAML(template, "rendered", "claim-"+entry.Name+"-in-cluster.yaml")
		templates = append(templates, template)
	}
	return templates, nil
}
