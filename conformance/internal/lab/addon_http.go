package lab

import (
	"context"
	"path/filepath"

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
	return runManifests(ctx, cluster, objects, programs.HTTPAddOnVersion, images)
}
