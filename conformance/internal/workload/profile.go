package workload

import (
	"cmp"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/devices"
	hardware "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// Edit returns a copy of a profile, with its service as edit leaves it.
func Edit(profile *devices.Profile, edit func(Spec)) *devices.Profile {
	edited := *profile
	m := Spec{profile.Runtime, profile.Service}.Altered(edit)
	edited.Runtime, edited.Service = m.Runtime, m.Service
	return &edited
}

// Written returns a profile's service under the name and the namespace that its author gave it.
func Written(profile *devices.Profile) Spec { return Spec{profile.Runtime, profile.Service} }

// Documents is all that a profile's folder says, as JSON.
func Documents(profile *devices.Profile) []byte {
	// They were read from JSON, so they encode.
	text, _ := json.Marshal([]any{profile, profile.Runtime, profile.Service, profile.HardwareProfile})
	return text
}

// JoinCommandLine moves all the engine's words into its command, as the engine gets them.
func (m Spec) JoinCommandLine() {
	engine, choice := &m.Runtime.Spec.Container, &m.Service.Spec.Runtime
	engine.Command = slices.Concat(engine.Command, engine.Args, choice.ArgsOverride)
	engine.Args, choice.ArgsOverride = nil, nil
}

// SetModel replaces the model. A pvc:// model's claim is looked for in namespace, unless that is empty.
func (m Spec) SetModel(uri, namespace string) {
	m.Service.Spec.Model.Source = v1alpha1.ModelSource{URI: uri}
	m.Service.Namespace = cmp.Or(namespace, m.Service.Namespace)
	if m.WeightsClaim() != "" {
		// Nothing is downloaded, so a cache would stay empty, and the report would credit it all the same.
		m.SetCache(Cache{Strategy: CacheNone})
	}
}

// MoveWeightsImage gives an oci:// model another reference.
func (m Spec) MoveWeightsImage(reference string) {
	m.Service.Spec.Model.Source.URI = "oci://" + reference
}

// SetModelSecret names the Secret that opens the model's hub or registry. An empty name means none.
func (m Spec) SetModelSecret(name string) {
	m.Service.Spec.Model.Source.SecretRef = nil
	if name != "" {
		m.Service.Spec.Model.Source.SecretRef = &corev1.LocalObjectReference{Name: name}
	}
}

// AddPullSecret has every pod of the service pull its images with one more Secret.
func (m Spec) AddPullSecret(name string) {
	if secret := (corev1.LocalObjectReference{Name: name}); !slices.Contains(m.PullSecrets(), secret) {
		m.Service.Spec.ImagePullSecrets = append(m.PullSecrets(), secret)
	}
}

// ChangeCache changes some of the cache's settings.
func (m Spec) ChangeCache(change func(*Cache)) {
	cache := m.Cache()
	change(&cache)
	m.SetCache(cache)
}

// APIFields names what the profile sets that has a meaning only for an LLMService. No other stack can be asked for it.
func (m Spec) APIFields() (fields []string) {
	scaling, endpoint := m.Service.Spec.Scaling, m.Service.Spec.Endpoint
	_, hasQueue := m.Service.Labels[hardware.LabelQueueName]
	_, hasProfile := m.Service.Annotations[hardware.AnnotationProfileName]
	for field, isSet := range map[string]bool{
		"the label " + hardware.LabelQueueName:             hasQueue,
		"the annotation " + hardware.AnnotationProfileName: hasProfile,

		"scaling.scalerMode":             m.Scaling().Mode != ScalerExternalPush,
		"scaling.yield":                  scaling.Yield != nil,
		"scaling.timeSlice":              scaling.TimeSlice.Duration > 0,
		"scaling.holdTime":               scaling.HoldTime != nil,
		"scaling.externalScaler":         scaling.ExternalScaler.TLS != nil,
		"endpoint.coldStart.mode":        m.Rejects(),
		"endpoint.authentication":        endpoint.Authentication != nil,
		"endpoint.resources":             endpoint.Resources.Size() > 0,
		"endpoint.replicas":              endpoint.Replicas > 1,
		"endpoint.routing":               endpoint.Routing != "",
		"endpoint.maxRequestsPerBackend": endpoint.MaxRequestsPerBackend > 0,
		"endpoint.responseTimeout":       endpoint.ResponseTimeout.Duration > 0,
		"endpoint.stallTimeout":          endpoint.StallTimeout.Duration > 0,
		"endpoint.allowedOrigins":        len(endpoint.AllowedOrigins) > 0,
	} {
		if isSet {
			fields = append(fields, field)
		}
	}
	slices.Sort(fields)
	return fields
}
