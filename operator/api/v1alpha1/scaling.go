package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ScalerMode is how KEDA learns the demand.
//
// +kubebuilder:validation:Enum=external-push;metrics-api
type ScalerMode string

// The scaler modes.
const (
	ScalerExternalPush ScalerMode = "external-push"
	ScalerMetricsAPI   ScalerMode = "metrics-api"
)

// Scaling bounds the replicas and times their coming and going.
//
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || self.min <= self.max",message="scaling.min is above scaling.max (1 by default): lower min or raise max"
// +kubebuilder:validation:XValidation:rule="!has(self.externalScaler) || !has(self.externalScaler.tls) || self.scalerMode == 'external-push'",message="externalScaler.tls needs scalerMode external-push"
// +kubebuilder:validation:XValidation:rule="!has(self.timeSlice) || !has(self.yield) || self.yield",message="scaling.timeSlice has no effect with yield: false; remove one of them"
// +kubebuilder:validation:XValidation:rule="!has(self.holdTime) || !has(self.yield) || self.yield",message="scaling.holdTime has no effect with yield: false; remove one of them"
type Scaling struct {
	// Min is the fewest backend replicas. At 0 an idle service holds no accelerator.
	// +optional
	// +kubebuilder:default=0
	// +kubebuilder:validation:Minimum=0
	Min int32 `json:"min,omitempty"`
	// Max is the most backend replicas.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	Max int32 `json:"max,omitempty"`
	// Target is the number of admitted requests that one replica should carry.
	// +optional
	// +kubebuilder:default=10
	// +kubebuilder:validation:Minimum=1
	Target int32 `json:"target,omitempty"`
	// Metric is what Target counts: queueDepth, the requests that the gateway has admitted.
	// +optional
	// +kubebuilder:default=queueDepth
	// +kubebuilder:validation:Enum=queueDepth
	Metric string `json:"metric,omitempty"`
	// ActivationTimeout is the longest that a request waits for a cold backend.
	// +optional
	// +kubebuilder:default="5m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+$') && duration(self) > duration('0s') && duration(self) <= duration('720h')",message="use a duration above zero and up to 720h, such as 30s or 5m"
	ActivationTimeout metav1.Duration `json:"activationTimeout,omitzero"`
	// ScaleDownStabilization is how long demand must stay low before replicas are removed.
	// +optional
	// +kubebuilder:default="5m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+$') && duration(self) > duration('0s') && duration(self) <= duration('720h')",message="use a duration above zero and up to 720h, such as 30s or 5m"
	ScaleDownStabilization metav1.Duration `json:"scaleDownStabilization,omitzero"`
	// DrainTimeout is the longest that a terminating pod may spend finishing its requests.
	// +optional
	// +kubebuilder:default="2m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+$') && duration(self) > duration('0s') && duration(self) <= duration('720h')",message="use a duration above zero and up to 720h, such as 30s or 5m"
	DrainTimeout metav1.Duration `json:"drainTimeout,omitzero"`
	// Yield lets the operator release this service's backends when another service waits for a device. It is true unless
	// set to false. The service never goes below Min for it.
	// +optional
	Yield *bool `json:"yield,omitempty"`
	// TimeSlice is how long the last replica of this service may stay busy while another service waits for a device.
	// It counts from when the replica became ready. Without it, the operator's --time-slice applies. By default, the
	// replica yields only when the other service would otherwise reach its activation timeout.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+$') && duration(self) > duration('0s') && duration(self) <= duration('720h')",message="use a duration above zero and up to 720h, such as 30s or 5m"
	TimeSlice metav1.Duration `json:"timeSlice,omitzero"`
	// HoldTime is how long a backend keeps its device after it has loaded, and after a request, while another service
	// waits. Without it, the operator's --hold-time applies, which by default is twice the time that the load took.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+$') && duration(self) <= duration('720h')",message="use a duration from 0s to 720h, such as 30s or 5m"
	HoldTime *metav1.Duration `json:"holdTime,omitempty"`

	// ScalerMode is external-push (the gateway tells KEDA at once) or metrics-api (KEDA polls the gateway).
	// +optional
	// +kubebuilder:default=external-push
	ScalerMode ScalerMode `json:"scalerMode,omitempty"`
	// ExternalScaler configures the connection from KEDA in external-push mode.
	// +optional
	ExternalScaler ExternalScaler `json:"externalScaler,omitzero"`
}

// ExternalScaler configures the connection from KEDA to the gateway.
type ExternalScaler struct {
	// TLS turns on mutual TLS.
	// +optional
	TLS *ScalerTLS `json:"tls,omitempty"`
}

// ScalerTLS holds both ends of mutual TLS between KEDA and the gateway.
type ScalerTLS struct {
	// ServerSecretName names a Secret with the gateway's tls.crt and tls.key, and the ca.crt that signed KEDA's
	// certificate.
	// +kubebuilder:validation:MinLength=1
	ServerSecretName string `json:"serverSecretName"`
	// AuthenticationRef gives KEDA its caCert, tlsClientCert and tlsClientKey.
	AuthenticationRef AuthenticationRef `json:"authenticationRef"`
}

// AuthenticationRef names one of KEDA's authentication objects.
type AuthenticationRef struct {
	// Name of the object.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// Kind of the object.
	// +optional
	// +kubebuilder:default=TriggerAuthentication
	// +kubebuilder:validation:Enum=TriggerAuthentication;ClusterTriggerAuthentication
	Kind string `json:"kind,omitempty"`
}
