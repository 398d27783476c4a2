package lab

import (
	"context"
	"encoding/base64"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/internal/programs"
)

const (
	kserveNamespace = "kserve"
	kserveTag       = "v" + programs.KServeVersion
)

var kserve = addOn{
	name: "KServe",
	tag:  kserveTag,
	crds: []string{
		"inferenceservices.serving.kserve.io", "servingruntimes.serving.kserve.io",
		"clusterservingruntimes.serving.kserve.io", "clusterstoragecontainers.serving.kserve.io",
		"inferencegraphs.serving.kserve.io", "trainedmodels.serving.kserve.io",
	},
	programs:    programs.KServe,
	manifests:   programs.KServeCharts,
	controllers: map[string]controller{"kserve-controller-manager": {"manager", "kserve/kserve-controller"}},
	install:     installKServe,
}

// kserveValues choose Standard mode, which KServe advises for generative models, and no ingress.
var kserveValues = []string{
	"--set=kserve.controller.deploymentMode=Standard",
	"--set=kserve.controller.gateway.disableIngressCreation=true",
	"--set=kserve.controller.gateway.disableIstioVirtualHost=true",
	// Of the shared objects, only the configuration is of use. The others need cert-manager, or an image.
	"--set=kserve.createSharedResources=false",
	"--set=kserve.inferenceServiceConfig.enabled=true",
}

func installKServe(ctx context.Context, cluster *kube.Cluster, dir string, images map[string]string) error {
	if err := cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: kserveNamespace}}); err != nil {
		return err
	}
	certificate, err := createCertificate(ctx, cluster, kserveNamespace, "kserve-webhook-server-cert")
	if err != nil {
		return err
	}
	var objects []*unstructured.Unstructured
	for _, chart := range []string{"kserve-crd-minimal", "kserve-resources"} {
		args := []string{"template", chart, filepath.Join(dir, "charts", chart), "--namespace=" + kserveNamespace}
		more, err := renderManifests(ctx, "helm", append(args, kserveValues...)...)
		if err != nil {
			return err
		}
		objects = append(objects, more...)
	}
	if err := runManifests(ctx, cluster, withoutCertManager(objects, certificate), kserveTag, images); err != nil {
		return err
	}
	return kube.Await(ctx, "its webhooks to answer", startLimit, func(ctx context.Context) error {
		return cluster.Create(ctx, smallestInferenceService(), client.DryRunAll)
	})
}

// withoutCertManager drops the request for a certificate, and has each webhook trust the given one.
func withoutCertManager(objects []*unstructured.Unstructured, certificate []byte) []*unstructured.Unstructured {
	for _, object := range objects {
		webhooks, _ := object.Object["webhooks"].([]any)
		for _, webhook := range webhooks {
			config := webhook.(map[string]any)["clientConfig"].(map[string]any)
			config["caBundle"] = base64.StdEncoding.EncodeToString(certificate)
		}
	}
	return slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
		return object.GroupVersionKind().Group == "cert-manager.io"
	})
}

func smallestInferenceService() *unstructured.Unstructured {
	container := map[string]any{"name": "kserve-container", "image": "never-pulled"}
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "serving.kserve.io/v1beta1",
		"kind":       "InferenceService",
		"metadata":   map[string]any{"namespace": kserveNamespace, "name": "probe"},
		"spec":       map[string]any{"predictor": map[string]any{"containers": []any{container}}},
	}}
}
