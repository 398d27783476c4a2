package render

import (
	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/assay-project/assay/internal/launch"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

// maxWindowSeconds is the longest stabilization window that an HPA accepts.
const maxWindowSeconds = 3600

// scaledObject sets the stabilization time twice: KEDA's cooldown governs the step to zero, the HPA every other.
func (p *plan) scaledObject(serve launch.Serve) *kedav1.ScaledObject {
	scaling := p.spec.Scaling
	from := serve.PushTrigger()
	if scaling.ScalerMode == v1alpha1.ScalerMetricsAPI {
		from = serve.PollTrigger()
	}
	trigger := kedav1.ScaleTriggers{Type: from.Type, Metadata: from.Metadata}
	if tls := scaling.ExternalScaler.TLS; tls != nil {
		trigger.AuthenticationRef = &kedav1.AuthenticationRef{
			Name: tls.AuthenticationRef.Name, Kind: tls.AuthenticationRef.Kind,
		}
	}
	stabilization := seconds(scaling.ScaleDownStabilization.Duration)
	return &kedav1.ScaledObject{
		TypeMeta:   kind("keda.sh/v1alpha1", "ScaledObject"),
		ObjectMeta: p.meta(p.name, label.Backend),
		Spec: kedav1.ScaledObjectSpec{
			ScaleTargetRef:  &kedav1.ScaleTarget{APIVersion: "apps/v1", Kind: "Deployment", Name: v1alpha1.BackendName(p.name)},
			MinReplicaCount: &scaling.Min,
			MaxReplicaCount: &scaling.Max,
			PollingInterval: new(launch.PollingIntervalSeconds),
			CooldownPeriod:  &stabilization,
			Triggers:        []kedav1.ScaleTriggers{trigger},
			Advanced: &kedav1.AdvancedConfig{HorizontalPodAutoscalerConfig: &kedav1.HorizontalPodAutoscalerConfig{
				Behavior: &autoscalingv2.HorizontalPodAutoscalerBehavior{
					ScaleDown: &autoscalingv2.HPAScalingRules{StabilizationWindowSeconds: new(min(stabilization, maxWindowSeconds))},
				},
			}},
		},
	}
}
