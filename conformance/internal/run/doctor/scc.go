package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/run/tenancy"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/internal/openshift"
)

const (
	sccResource = "securitycontextconstraints"
	// exampleNamespace stands for the run's namespace if the user has not named one.
	exampleNamespace = "assay-run"
	// pluginSCC lets the simulated device plugin reach kubelet's sockets, which SELinux keeps from other pods.
	pluginSCC = "privileged"
)

// scc is what the doctor reads of one of OpenShift's security context constraints.
type scc struct {
	metav1.ObjectMeta `json:"metadata"`
	HostMounts        bool     `json:"allowHostDirVolumePlugin"`
	Privileged        bool     `json:"allowPrivilegedContainer"`
	Users             []string `json:"users"`
	Groups            []string `json:"groups"`
}

// hostPaths names what the run's pods mount from their node.
func (n Needs) hostPaths() []string {
	paths := n.Spec.HostPaths()
	if n.Service && n.Spec.Cache().Strategy == workload.CacheHostPath {
		paths = append(paths, "the cache")
	}
	return paths
}

// hostMounts finds that OpenShift would refuse the engine's pods. A run never grants itself an SCC.
func hostMounts(ctx context.Context, needs Needs) (Verdict, string) {
	namespace := cmp.Or(needs.Namespace, exampleNamespace)
	need := "the engine mounts " + prose.List(needs.hostPaths()) + " from its node"
	remedy := grant(openshift.HostMountSCC, namespace) + ", and then run with -namespace " + namespace
	if needs.Namespace == "" {
		namespace = "assay-unnamed" // only a grant to all service accounts covers a name that is yet to be drawn
	}
	name, err := usableSCC(ctx, needs.Cluster, namespace, func(s scc) bool { return s.HostMounts })
	switch {
	case err != nil:
		return Warning, fmt.Sprintf("%s, and the SCCs cannot be read (%v); if its pods are refused, %s", need, err, remedy)
	case name == "":
		return Problem, fmt.Sprintf("%s, which no SCC of the run's namespace allows; %s", need, remedy)
	}
	return OK, "the SCC " + name + " allows host mounts"
}

// pluginRights is a warning at most, since a simulated run can go on without the device plugin.
func pluginRights(ctx context.Context, needs Needs) (Verdict, string) {
	name, _ := usableSCC(ctx, needs.Cluster, tenancy.SimulationNamespace, func(s scc) bool { return s.Privileged })
	if name == "" {
		return Warning, "no SCC is known to admit the pods that simulate devices; " +
			grant(pluginSCC, tenancy.SimulationNamespace)
	}
	return OK, "the SCC " + name + " admits the pods that simulate devices"
}

// grant names a ClusterRoleBinding, since that can be made before the namespace exists. It covers all the namespace's
// service accounts, because a DRA driver, or another operator's engine, may have one of its own.
func grant(name, namespace string) string {
	return fmt.Sprintf("have an administrator grant the SCC %[1]s with `kubectl create clusterrolebinding %[2]s-%[1]s "+
		"--clusterrole=system:openshift:scc:%[1]s --group=system:serviceaccounts:%[2]s`", name, namespace)
}

// usableSCC returns a suitable SCC that the default ServiceAccount of a namespace may use, or "".
func usableSCC(ctx context.Context, cluster *kube.Cluster, namespace string, suits func(scc) bool) (string, error) {
	request := cluster.Clientset.Discovery().RESTClient().Get().AbsPath("/apis", kube.SCCGroup, "v1", sccResource)
	text, err := request.DoRaw(ctx)
	if err != nil {
		return "", err
	}
	var all struct {
		Items []scc `json:"items"`
	}
	if err := json.Unmarshal(text, &all); err != nil {
		return "", err
	}
	for _, s := range all.Items {
		if !suits(s) {
			continue
		}
		allowed, err := mayUse(ctx, cluster, namespace, s)
		if err != nil {
			return "", err
		}
		if allowed {
			return s.Name, nil
		}
	}
	return "", nil
}

// mayUse knows both ways to grant an SCC: its own lists of users and groups, and RBAC.
func mayUse(ctx context.Context, cluster *kube.Cluster, namespace string, s scc) (bool, error) {
	user := "system:serviceaccount:" + namespace + ":default"
	groups := []string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + namespace}
	listed := func(group string) bool { return slices.Contains(s.Groups, group) }
	if slices.Contains(s.Users, user) || slices.ContainsFunc(groups, listed) {
		return true, nil
	}
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user, Groups: groups,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: "use", Group: kube.SCCGroup, Resource: sccResource, Name: s.Name,
		},
	}}
	err := cluster.Create(ctx, review)
	return review.Status.Allowed, err
}
