package lab

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/internal/programs"
)

const (
	kedaNamespace = "keda"
	kedaOperator  = "keda-operator"
	kedaAdapter   = "keda-metrics-apiserver"
)

// kedaManifests are KEDA's own, without its optional admission webhooks, in an order that applies.
var kedaManifests = []string{
	"general/namespace.yaml", "crd/bases/*.yaml", "service_account/service_account.yaml", "rbac/role*.yaml",
	"metrics-server/role*.yaml", "*/service.yaml", "manager/manager.yaml", "metrics-server/deployment.yaml",
}

// kedaCRDs are those in KEDA's manifests.
var kedaCRDs = []string{
	"scaledobjects.keda.sh", "scaledjobs.keda.sh", "triggerauthentications.keda.sh",
	"clustertriggerauthentications.keda.sh", "cloudeventsources.eventing.keda.sh",
	"clustercloudeventsources.eventing.keda.sh",
}

// installKEDA runs KEDA from its own manifests. images is keyed by Deployment.
func installKEDA(ctx context.Context, cluster *kube.Cluster, images map[string]string) error {
	dir, err := programs.KEDAManifests.Dir()
	if err != nil {
		return err
	}
	var objects []*unstructured.Unstructured
	for _, pattern := range kedaManifests {
		more, err := readKEDAManifests(dir, pattern)
		if err != nil {
			return err
		}
		objects = append(objects, more...)
	}
	namespace, rest := objects[0], objects[1:]
	if err := cluster.Create(ctx, namespace); err != nil {
		return err
	}
	// Left to make its own certificates, KEDA restarts both its pods once.
	certificate, err := createCertificate(ctx, cluster, kedaNamespace, "kedaorg-certs")
	if err != nil {
		return err
	}
	if err := runManifests(ctx, cluster, rest, programs.KEDAVersion, images); err != nil {
		return fmt.Errorf("install KEDA: %w", err)
	}
	return registerExternalMetrics(ctx, cluster, dir, certificate)
}

// registerExternalMetrics comes last, because an unavailable API slows every client's discovery.
func registerExternalMetrics(ctx context.Context, cluster *kube.Cluster, dir string, ca []byte) error {
	objects, err := readKEDAManifests(dir, "metrics-server/api_service.yaml")
	if err != nil {
		return err
	}
	if err := unstructured.SetNestedField(objects[0].Object, base64.StdEncoding.EncodeToString(ca), "spec",
		"caBundle"); err != nil {
		return err
	}
	if err := cluster.Create(ctx, objects[0]); err != nil {
		return err
	}
	return kube.Await(ctx, "KEDA's external metrics API", startLimit, cluster.ExternalMetricsAnswer)
}

func readKEDAManifests(dir, pattern string) ([]*unstructured.Unstructured, error) {
	paths, _ := filepath.Glob(filepath.Join(dir, "config", pattern))
	paths = slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(filepath.Dir(path)) == "webhooks" })
	if len(paths) == 0 {
		return nil, fmt.Errorf("KEDA's manifests lack %s; remove %s and run again", pattern, dir)
	}
	var all []*unstructured.Unstructured
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		objects, err := kube.Decode(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, objects...)
	}
	return all, nil
}
