package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/stack"
)

// right is some verbs on a resource, spelt as for `kubectl auth can-i`.
type right struct{ verbs, resource string }

// The run's namespace does not exist yet, so these are needed in all namespaces.
var (
	podRights = []right{
		{"create delete get patch list", "namespaces"}, {"get list", "nodes"}, {"create delete get list watch", "pods"},
		{"get", "pods/log"}, {"create", "pods/exec"}, {"create", "pods/portforward"},
		{"list", "events"}, {"create list", "secrets"}, {"get", "serviceaccounts"},
	}
	serviceRights = []right{
		{"get list", "deployments.apps"}, {"get", "services"},
		{"list", "storageclasses.storage.k8s.io"}, {"get", "customresourcedefinitions.apiextensions.k8s.io"},
	}
	extendedRights = []right{{"create", "pods/eviction"}, {"list", "poddisruptionbudgets.policy"}}
	takeOverRights = []right{{"list patch delete", "persistentvolumeclaims"}, {"update", "secrets"}}
	simulateRights = []right{{"update", "nodes"}, {"patch", "nodes/status"}, {"create", "daemonsets.apps"}}
	installRights  = []right{
		{"create delete", "customresourcedefinitions.apiextensions.k8s.io"},
		{"create delete", "clusterrolebindings.rbac.authorization.k8s.io"},
		{"create delete", "validatingadmissionpolicies.admissionregistration.k8s.io"},
		{"create delete", "mutatingwebhookconfigurations.admissionregistration.k8s.io"},
	}
)

func rightsOf(ofStack []stack.Right) (rights []right) {
	for _, r := range ofStack {
		rights = append(rights, right{r.Verbs, r.Resource})
	}
	return rights
}

func permissions(ctx context.Context, needs Needs) (Verdict, string) {
	rights := slices.Clone(podRights)
	if needs.Service {
		rights = slices.Concat(rights, serviceRights, rightsOf(needs.Stack.Rights))
	}
	if needs.Install {
		rights = append(rights, installRights...)
	}
	if needs.Extended {
		rights = slices.Concat(rights, extendedRights, rightsOf(needs.Stack.ExtendedRights))
	}
	if needs.Cordon {
		rights = append(rights, right{"update", "nodes"})
	}
	if needs.Simulate {
		rights = append(rights, simulateRights...)
	}
	if needs.usesDRA() {
		rights = append(rights, draRights...)
	}
	if needs.usesDRA() && needs.Simulate {
		rights = append(rights, simulateDRARights...)
	}
	if needs.KeptNamespace != "" {
		rights = append(rights, takeOverRights...)
	}
	rights = append(rights, weightsRights(needs.Weights)...)
	if needs.CopySecrets {
		rights = append(rights, right{"get", "secrets"})
	}
	denied := make([]string, len(rights))
	var asking errgroup.Group
	for i, r := range rights {
		asking.Go(func() error {
			name, subresource, _ := strings.Cut(r.resource, "/")
			resource, group, _ := strings.Cut(name, ".")
			for verb := range strings.FieldsSeq(r.verbs) {
				review, err := needs.Cluster.Clientset.AuthorizationV1().SelfSubjectAccessReviews().
					Create(ctx, &authorizationv1.SelfSubjectAccessReview{
						Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
							Verb: verb, Group: group, Resource: resource, Subresource: subresource,
						}},
					}, metav1.CreateOptions{})
				if err != nil {
					return err
				}
				if !review.Status.Allowed {
					denied[i] += fmt.Sprintf("%s %s, ", verb, r.resource)
				}
			}
			return nil
		})
	}
	if err := asking.Wait(); err != nil {
		return unreadable(err)
	}
	if lacking := strings.TrimSuffix(strings.Join(denied, ""), ", "); lacking != "" {
		return Problem, "this user may not " + lacking +
			"; have an administrator grant these in a ClusterRole, or use another context"
	}
	return OK, "this user may do all that a run does"
}
