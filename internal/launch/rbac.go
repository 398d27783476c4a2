package launch

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Rules returns the gateway's namespaced Role. Whoever grants it must hold the same rights: list and watch on
// endpointslices, and patch on pods.
//
// backendPods are the names of the service's present backend pods; render the Role again when they change. The gateway
// may patch those pods alone, to set their deletion cost. If the list is empty or late, scale-in may pick a busier pod,
// which still drains.
func Rules(backendPods []string) []rbacv1.PolicyRule {
	rules := []rbacv1.PolicyRule{{
		APIGroups: []string{"discovery.k8s.io"},
		Resources: []string{"endpointslices"},
		Verbs:     []string{"list", "watch"},
	}}
	if len(backendPods) == 0 { // a rule without names would cover every pod
		return rules
	}
	return append(rules, rbacv1.PolicyRule{
		APIGroups:     []string{""},
		Resources:     []string{"pods"},
		ResourceNames: slices.Sorted(slices.Values(backendPods)),
		Verbs:         []string{"patch"},
	})
}
