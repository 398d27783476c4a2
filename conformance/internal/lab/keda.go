package lab

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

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

// installKEDA runs KEDA from its own manifests. images is keyed by Deployment.
func installKEDA(ctx context.Context, cluster *kube.Cluster, images map[string]string) error {
	certificate, key, err := kedaCertificate()
	if err != nil {
		return err
	}
	dir, err := programs.KEDAManifests.Dir()
	if err != nil {
		return err
	}
	for i, pattern := range kedaManifests {
		objects, err := readKEDAManifests(dir, pattern)
		if err != nil {
			return err
		}
		for _, object := range objects {
			if err := createKEDAObject(ctx, cluster, object, images); err != nil {
				return fmt.Errorf("create KEDA's %s %s: %w", object.GetKind(), object.GetName(), err)
			}
		}
		if i == 0 {
			// Left to make its own certificates, KEDA restarts both its pods once.
			if err := cluster.Create(ctx, &corev1.Secret{
				ObjectMeta: metav1.ObjectMeta{Namespace: kedaNamespace, Name: "kedaorg-certs"},
				Data:       map[string][]byte{"ca.crt": certificate, "tls.crt": certificate, "tls.key": key},
			}); err != nil {
				return err
			}
		}
	}
	for _, name := range []string{kedaOperator, kedaAdapter} {
		if err := kube.Await(ctx, name+" to be ready", startLimit, cluster.RolledOut(kedaNamespace, name)); err != nil {
			return err
		}
	}
	return registerExternalMetrics(ctx, cluster, dir, certificate)
}

// registerExternalMetrics comes last, because an unavailable API slows every client's discovery.
func registerExternalMetrics(ctx context.Context, cluster *kube.Cluster, dir string, ca []byte) error {
	objects, err := readKEDAManifests(dir, "metrics-server/api_service.yaml")
	if err != nil {
		return err
	}
	if err := unstructured.SetNestedField(objects[0].Object, base64.StdEncoding.EncodeToString(ca), "spec", "caBundle"); err != nil {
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

func createKEDAObject(ctx context.Context, cluster client.Client, object *unstructured.Unstructured, images map[string]string) error {
	if object.GetKind() != "Deployment" {
		return cluster.Create(ctx, object)
	}
	var deployment appsv1.Deployment
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &deployment); err != nil {
		return err
	}
	deployment.Labels["app.kubernetes.io/version"] = programs.KEDAVersion
	container := &deployment.Spec.Template.Spec.Containers[0]
	container.Image, container.ImagePullPolicy = images[deployment.Name], corev1.PullIfNotPresent
	container.Resources = corev1.ResourceRequirements{}
	container.ReadinessProbe.InitialDelaySeconds, container.ReadinessProbe.PeriodSeconds = 0, 1
	container.ReadinessProbe.TimeoutSeconds = 5
	container.LivenessProbe = nil // a busy machine is no reason for a restart
	container.Args = slices.DeleteFunc(container.Args, func(arg string) bool {
		return arg == "--leader-elect" || strings.HasPrefix(arg, "--enable-cert-rotation")
	})
	return cluster.Create(ctx, &deployment)
}
