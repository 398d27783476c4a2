package launch

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Rules returns the Role of a service's gateway. Whoever grants it must hold the same rights: list and watch on
// endpointslices, get on llmservices, and patch on pods.
//
// pods are the names of the service's present backend and gateway pods; render the Role again when they change. The
// gateway may patch those pods alone, to set a backend's deletion cost and to announce the demand on its own pod.
// A Role cannot name fields, so the chart's admission policy keeps it from changing anything else there.
// If the list is late, scale-in may pick a busier pod, which still drains.
func Rules(service string, pods []string) []rbacv1.PolicyRule {
	rules := []rbacv1.PolicyRule{watchEndpoints(), {
		APIGroups:     []string{"serving.noctaya.io"},
		Resources:     []string{"llmservices"},
		ResourceNames: []string{service},
		Verbs:         []string{"get"},
	}}
	if len(pods) == 0 { // a rule without names would cover every pod
		return rules
	}
	return append(rules, rbacv1.PolicyRule{
		APIGroups:     []string{""},
		Resources:     []string{"pods"},
		ResourceNames: slices.Sorted(slices.Values(pods)),
		Verbs:         []string{"patch"},
	})
}

func watchEndpoints() rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		APIGroups: []string{"discovery.k8s.io"},
		Resources: []string{"endpointslices"},
		Verbs:     []string{"list", "watch"},
	}
}
