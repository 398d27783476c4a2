package status

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/internal/launch"
	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// RouterObserved is what one reconcile of a ModelRouter found.
type RouterObserved struct {
	// Fault is what kept the children from matching the spec.
	Fault *Cause
	// Deployment is nil if it does not exist.
	Deployment *appsv1.Deployment
	Pods       []corev1.Pod
	// Selected are the LLMServices to serve. Gateways are the Services that may be theirs.
	Selected []v1alpha1.LLMService
	Gateways []corev1.Service
}

// NextOfRouter returns the status that a router should have. It equals router.Status if nothing has changed.
func NextOfRouter(router *routerv1.ModelRouter, o RouterObserved) routerv1.ModelRouterStatus {
	next := *router.Status.DeepCopy()
	next.ObservedGeneration = router.Generation
	scheme := "http"
	if router.Spec.TLS != nil {
		scheme = "https"
	}
	next.EndpointURL = fmt.Sprintf("%s://%s.%s.svc/v1", scheme, router.Name, router.Namespace)
	var duplicates *Cause
	next.Models, duplicates = o.models()
	next.ModelCount = int32(len(next.Models))

	failure := cmp.Or(o.Fault, podFailure(o.Pods), rolloutFailure(o.Deployment))
	ready := Because(v1alpha1.ReasonAvailable, "The router takes requests")
	if !Available(o.Deployment) {
		ready = cmp.Or(failure, Because(v1alpha1.ReasonStarting, "Waiting for a ready pod%s", firstDelay(o.Pods)))
	}
	failure = cmp.Or(failure, duplicates)
	meta.SetStatusCondition(&next.Conditions,
		ready.condition(v1alpha1.ConditionReady, Available(o.Deployment), router.Generation))
	meta.SetStatusCondition(&next.Conditions,
		cmp.Or(failure, asExpected).condition(v1alpha1.ConditionDegraded, failure != nil, router.Generation))
	return next
}

// models gives each name to the oldest service that has it, so that a new service cannot take over another's clients.
func (o RouterObserved) models() (models []routerv1.Model, duplicates *Cause) {
	oldestFirst := slices.SortedFunc(slices.Values(o.Selected), func(a, b v1alpha1.LLMService) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	owners := map[string]string{}
	var conflicts []string
	for i := range oldestFirst {
		svc := &oldestFirst[i]
		address := o.addressOf(svc)
		if address == "" || svc.DeletionTimestamp != nil {
			continue
		}
		for _, name := range svc.Status.ServedModels {
			switch owner := owners[name]; owner {
			case svc.Name:
			case "":
				owners[name] = svc.Name
				models = append(models, routerv1.Model{
					Name: name, Service: svc.Name, Address: address, KeyRequired: svc.Spec.Endpoint.Authentication != nil,
				})
			default:
				conflicts = append(conflicts, fmt.Sprintf("%q goes to %s, and not to %s", name, owner, svc.Name))
			}
		}
	}
	slices.SortFunc(models, func(a, b routerv1.Model) int { return cmp.Compare(a.Name, b.Name) })
	if len(conflicts) > 0 {
		duplicates = Because(routerv1.ReasonDuplicateModel, "Several services have one model name, and the oldest keeps "+
			"it; give the others another --served-model-name, or narrow the selector: %s", strings.Join(conflicts, "; "))
	}
	return models, duplicates
}

// addressOf is empty while a service has no Service of its own. It is an IP address, since a DNS name that is missing
// for a moment could be found under another search domain, and a key be sent there.
func (o RouterObserved) addressOf(svc *v1alpha1.LLMService) string {
	for i := range o.Gateways {
		gateways := &o.Gateways[i]
		if gateways.Name == svc.Name && metav1.IsControlledBy(gateways, svc) && net.ParseIP(gateways.Spec.ClusterIP) != nil {
			return net.JoinHostPort(gateways.Spec.ClusterIP, strconv.Itoa(int(launch.ClientServicePort().Port)))
		}
	}
	return ""
}
