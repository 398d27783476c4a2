package lab

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/internal/programs"
)

// renderManifests returns the objects that one of the lab's programs prints.
func renderManifests(ctx context.Context, program string, args ...string) ([]*unstructured.Unstructured, error) {
	path, err := programs.Find(program)
	if err != nil {
		return nil, err
	}
	text, err := programs.Output(exec.CommandContext(ctx, path, args...))
	if err != nil {
		return nil, err
	}
	return kube.Decode(text)
}

// runManifests creates a maker's objects in order, and waits for their Deployments. images is keyed by Deployment.
func runManifests(
	ctx context.Context, cluster *kube.Cluster, objects []*unstructured.Unstructured,
	version string, images map[string]string,
) error {
	var rollouts []kube.Condition
	for _, object := range objects {
		var err error
		if object.GetKind() == "Deployment" {
			err = createDeployment(ctx, cluster, object, version, images[object.GetName()])
			rollouts = append(rollouts, cluster.RolledOut(object.GetNamespace(), object.GetName()))
		} else {
			err = cluster.Create(ctx, object)
		}
		if err != nil {
			return fmt.Errorf("create the %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return kube.Await(ctx, "its pods to be ready", startLimit, kube.All(rollouts...))
}

// createDeployment fits a controller to the lab: it runs the lab's image, starts at once, and reserves nothing.
func createDeployment(
	ctx context.Context, cluster *kube.Cluster, object *unstructured.Unstructured, version, image string,
) error {
	var deployment appsv1.Deployment
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &deployment); err != nil {
		return err
	}
	deployment.Labels["app.kubernetes.io/version"] = version
	pod := &deployment.Spec.Template.Spec
	pod.Containers = pod.Containers[:1] // KServe's second only guards its metrics, and the lab has no image of it
	container := &pod.Containers[0]
	container.Image, container.ImagePullPolicy = image, corev1.PullIfNotPresent
	container.Resources = corev1.ResourceRequirements{}
	container.ReadinessProbe.InitialDelaySeconds, container.ReadinessProbe.PeriodSeconds = 0, 1
	container.ReadinessProbe.TimeoutSeconds = 5
	container.LivenessProbe = nil // a busy machine is no reason for a restart
	container.Args = slices.DeleteFunc(container.Args, func(arg string) bool {
		return arg == "--leader-elect" || strings.HasPrefix(arg, "--enable-cert-rotation")
	})
	return cluster.Create(ctx, &deployment)
}
