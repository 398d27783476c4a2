// Package noctaya drives the operators of serving.noctaya.io: Assay's own, and any other that a user describes.
// It is the only part of the suite that speaks that API to a cluster.
package noctaya

import (
	"context"
	"errors"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	hardware "github.com/assay-project/assay/operator/api/hardware/v1"
	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// The suite's clients, like e2e-framework's, use client-go's scheme.
func init() {
	utilruntime.Must(errors.Join(
		v1alpha1.AddToScheme(scheme.Scheme), routerv1.AddToScheme(scheme.Scheme), hardware.AddToScheme(scheme.Scheme),
	))
}

// The API's names.
const (
	ServiceKind = "LLMService"
	// ServiceCRD is present wherever some implementation of the API has been installed.
	ServiceCRD = "llmservices.serving.noctaya.io"

	runtimeCRD = "inferenceruntimes.serving.noctaya.io"
	routerCRD  = "modelrouters.serving.assay.dev"
	profileCRD = "hardwareprofiles.infrastructure.opendatahub.io"
)

// ChartCRDs are those that come with Assay's operator.
var ChartCRDs = []string{ServiceCRD, runtimeCRD, routerCRD, profileCRD}

// Reference is Assay's own operator, which has every feature.
func Reference() stack.Stack {
	reference := Implementation("assay", "", "app.kubernetes.io/name=assay-operator", stack.Features)
	reference.Reference, reference.Driver = true, referenceDriver{}
	return reference
}

// Implementation is another operator of the API, whose pods a selector finds in a namespace.
func Implementation(name, namespace, selector string, features []stack.Feature) stack.Stack {
	return stack.Stack{
		Driver: driver{}, Name: name, Features: features, Prewarms: true,

		ControlPlane: []stack.Component{{Role: "operator", Namespace: namespace, Selector: selector}},
		CRDs:         []string{kube.KEDACRD, ServiceCRD, runtimeCRD},
		Rights: []stack.Right{
			{Verbs: "create get list delete", Resource: ServiceCRD},
			{Verbs: "create delete", Resource: runtimeCRD},
			{Verbs: "list", Resource: "jobs.batch"},
			{Verbs: "get", Resource: kube.KEDACRD},
		},
		ExtendedRights: []stack.Right{
			{Verbs: "patch", Resource: "pods"},
			{Verbs: "patch", Resource: "deployments.apps"},
			{Verbs: "update", Resource: "secrets"},
			{Verbs: "create", Resource: profileCRD},
			{Verbs: "get update", Resource: runtimeCRD},
			{Verbs: "patch", Resource: ServiceCRD},
			{Verbs: "create get delete", Resource: routerCRD},
		},

		Pods: []stack.PodKind{
			{Role: stack.RoleGateway, Selector: v1alpha1.LabelGateway, ServiceLabel: v1alpha1.LabelGateway},
			{Role: stack.RoleGateway, Selector: routerv1.LabelRouter},
			{Role: stack.RolePrewarm, Selector: batchv1.JobNameLabel, ServiceLabel: v1alpha1.LabelService},
			{
				Role: stack.RoleBackend, Selector: v1alpha1.LabelRuntime + ",!" + batchv1.JobNameLabel,
				ServiceLabel: v1alpha1.LabelService,
			},
		},
		Container: v1alpha1.ServingContainer,
		Kinds: []string{
			v1alpha1.GroupVersion.String() + " " + ServiceKind, "batch/v1 Job", "keda.sh/v1alpha1 ScaledObject",
		},
	}
}

// DeleteServices deletes the services of a namespace. A cluster without the API has none.
func DeleteServices(ctx context.Context, cluster *kube.Cluster, namespace string) (err error) {
	var services v1alpha1.LLMServiceList
	_ = cluster.List(ctx, &services, client.InNamespace(namespace))
	for _, service := range services.Items {
		err = errors.Join(err, client.IgnoreNotFound(cluster.Delete(ctx, &service)))
	}
	return err
}

// DeleteRuntimes deletes the runtimes of a run, which are in no namespace.
func DeleteRuntimes(ctx context.Context, cluster *kube.Cluster, runID string) error {
	err := cluster.DeleteAllOf(ctx, &v1alpha1.InferenceRuntime{}, client.MatchingLabels{workload.RunLabel: runID})
	if meta.IsNoMatchError(err) || apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil // the run made none, or they go with the namespace that owns them
	}
	return err
}
