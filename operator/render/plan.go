package render

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/assay-project/assay/internal/family"
	"github.com/assay-project/assay/internal/launch/wire"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// plan is one service with every default applied and every template expanded. Whatever can fail does so in newPlan.
type plan struct {
	name, namespace, runtimeName string
	labels                       map[string]string
	spec                         v1alpha1.LLMServiceSpec
	runtime                      v1alpha1.InferenceRuntimeSpec
	images                       Images

	source        source
	command, args []string
	// env is the runtime's variables, and then the service's.
	env          []corev1.EnvVar
	fetchCommand []string
	devices      int64
	// passesModelPath is false for a runtime that names a model of its own.
	passesModelPath bool
}

func newPlan(svc *v1alpha1.LLMService, rt *v1alpha1.InferenceRuntime, images Images) (*plan, error) {
	p := &plan{
		name: svc.Name, namespace: svc.Namespace, runtimeName: rt.Name, labels: svc.Labels,
		spec: *svc.Spec.DeepCopy(), runtime: *rt.Spec.DeepCopy(), images: images,
	}
	defaultService(&p.spec)
	defaultRuntime(&p.runtime)

	var err error
	if p.source, err = parseSource(p.spec.Model.Source.URI); err != nil {
		return nil, err
	}
	switch {
	case p.source.kind == sourceOCI && images.Operator == "":
		return nil, errors.New("an oci:// model is staged by the operator's image, and none was given")
	case p.runtime.Container.Port.ContainerPort == wire.DrainPort:
		return nil, fmt.Errorf("runtime %s: port %d belongs to the drain sidecar; choose another", rt.Name, wire.DrainPort)
	}
	if err := cmp.Or(p.expandTemplates(), p.checkMounts()); err != nil {
		return nil, fmt.Errorf("runtime %s: %w", rt.Name, err)
	}
	if err := p.addServiceEnv(); err != nil {
		return nil, err
	}
	if p.devices, err = p.countDevices(); err != nil {
		return nil, err
	}
	return p, nil
}

// defaultService repeats the CRD's defaults, for a service that has not been through an API server.
func defaultService(s *v1alpha1.LLMServiceSpec) {
	orDefault(&s.Scaling.Max, 1)
	orDefault(&s.Scaling.Target, 10)
	orDefault(&s.Scaling.ActivationTimeout.Duration, 5*time.Minute)
	orDefault(&s.Scaling.ScaleDownStabilization.Duration, 5*time.Minute)
	orDefault(&s.Scaling.DrainTimeout.Duration, 2*time.Minute)
	orDefault(&s.Scaling.ScalerMode, v1alpha1.ScalerExternalPush)
	if tls := s.Scaling.ExternalScaler.TLS; tls != nil {
		orDefault(&tls.AuthenticationRef.Kind, "TriggerAuthentication")
	}
	orDefault(&s.Cache.Strategy, v1alpha1.CacheNodeLocalPVC)
	orDefault(&s.Cache.Size, new(resource.MustParse("50Gi")))
	orDefault(&s.Endpoint.MaxQueue, 100)
	orDefault(&s.Endpoint.Replicas, 1)
	orDefault(&s.Endpoint.ColdStart.Mode, v1alpha1.ColdStartKeepalive)
	orDefault(&s.Endpoint.ColdStart.HeartbeatInterval.Duration, 10*time.Second)
	if auth := s.Endpoint.Authentication; auth != nil {
		orDefault(&auth.SecretRef.Key, "api-key")
	}
}

func defaultRuntime(r *v1alpha1.InferenceRuntimeSpec) {
	orDefault(&r.Family, v1alpha1.FamilyVLLM)
	orDefault(&r.Container.Port.Name, "http")
	orDefault(&r.Container.Port.ContainerPort, 8000)
	orDefault(&r.Lifecycle.PreStopDrain, new(true))
	metrics := family.Named(r.Family).Metrics
	orDefault(&r.Metrics.Path, metrics.Path)
	orDefault(&r.Metrics.QueueDepth, metrics.QueueDepth)
	orDefault(&r.Metrics.Running, metrics.Running)
	orDefault(&r.Metrics.KVCacheUtil, metrics.KVCacheUtil)
	orDefault(&r.Metrics.TTFT, metrics.TTFT)
	if r.Accelerator.HostMounts == nil && strings.EqualFold(r.Vendor, v1alpha1.VendorAscend) {
		r.Accelerator.HostMounts = []string{
			"/usr/local/Ascend/driver", "/usr/local/dcmi", "/usr/local/bin/npu-smi", "/etc/ascend_install.info",
		}
	}
}

func orDefault[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

// seconds rounds up.
func seconds(d time.Duration) int32 { return int32((d + time.Second - 1) / time.Second) }
