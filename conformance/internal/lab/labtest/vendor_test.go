//go:build lab

package labtest

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func TestAVendorsCommandUserVolumeAndAServicesVariableReachTheEngine(t *testing.T) {
	c, ctx := startCluster(t, "nvidia", lab.Config{}), t.Context()
	run := c.attempt(t, "vendor", nil)
	settings := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: run.Namespace.Name, Name: "settings"},
		Data:       map[string]string{"env.sh": "FROM_FILE=yes\n"},
	}
	must(t, c.Create(ctx, settings))

	// The engine starts only if all four are as they were asked for. It also needs to write to the prewarmed cache.
	const script = `. /vendor/env.sh && [ "$FROM_FILE $VLLM_OWN $UID" = "yes mine 1000" ] && exec /assay-stub "$@"`
	service, err := run.Apply(ctx, "vendor", func(m workload.Spec) {
		runtime := &m.Runtime.Spec
		runtime.Container.Command = []string{"/bin/sh", "-c", script, "--"}
		runtime.Container.SecurityContext = &corev1.SecurityContext{RunAsUser: new(int64(1000))}
		runtime.Container.VolumeMounts = []v1alpha1.VolumeMount{{Name: "settings", MountPath: "/vendor"}}
		files := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: settings.Name}}
		runtime.Volumes = []v1alpha1.Volume{{Name: "settings", ConfigMap: files}}
		m.Service.Spec.Env = []v1alpha1.ServiceEnvVar{{Name: "VLLM_OWN", Value: "mine"}}
	})
	must(t, err)
	must(t, service.AwaitCold(ctx))
	_, err = service.Wake(ctx, harness.AsStream)
	must(t, err)
}
