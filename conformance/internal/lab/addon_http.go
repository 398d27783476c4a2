package lab

import (
	"context"
	"errors"
	"path/filepath"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/internal/programs"
)

// httpAddOn keeps its maker's settings. They put no limit on a cold start or on a stream, and an InterceptorRoute
// can set limits of its own.
var httpAddOn = addOn{
	name:      "KEDA HTTP add-on",
	tag:       programs.HTTPAddOnVersion,
	crds:      []string{"interceptorroutes.http.keda.sh", "httpscaledobjects.http.keda.sh"},
	programs:  programs.HTTPAddOn,
	manifests: programs.HTTPAddOnManifests,
	controllers: map[string]controller{
		"keda-add-ons-http-interceptor": {"interceptor", "kedacore/http-add-on-interceptor"},
		"keda-add-ons-http-scaler":      {"scaler", "kedacore/http-add-on-scaler"},
		"keda-add-ons-http-operator":    {"operator", "kedacore/http-add-on-operator"},
	},
	install: installHTTPAddOn,
}

func installHTTPAddOn(ctx context.Context, cluster *kube.Cluster, dir string, images map[string]string) error {
	objects, err := renderManifests(ctx, "kubectl", "kustomize", filepath.Join(dir, "config", "default"))
	if err != nil {
		return err
	}
	for _, object := range objects {
		if object.GetKind() == "Deployment" && object.GetName() == "keda-add-ons-http-interceptor" {
			err = errors.Join(err, closeIdleConnections(object))
		}
	}
	if err != nil {
		return err
	}
	return runManifests(ctx, cluster, objects, programs.HTTPAddOnVersion, images)
}

// closeIdleConnections has the interceptor open a connection for each request. A Service picks a pod once for each
// connection, so with a pool of them a new replica would get none of a steady load, and a leaving one would keep its.
func closeIdleConnections(interceptor *unstructured.Unstructured) error {
	var deployment appsv1.Deployment
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(interceptor.Object, &deployment)
	if err != nil {
		return err
	}
	container := &deployment.Spec.Template.Spec.Containers[0]
	container.Env = append(container.Env, corev1.EnvVar{Name: "KEDA_HTTP_MAX_IDLE_CONNS_PER_HOST", Value: "-1"})
	interceptor.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&deployment)
	return err
}
