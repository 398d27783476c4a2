package rollout

import (
	"encoding/json"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/status"
)

// Annotation holds a [Record] as JSON. It is on the backend's Deployment, so that it changes in one write with the
// template that it describes.
const Annotation = "serving.noctaya.io/rollout"

// Record is what must outlast the pods of a backend.
type Record struct {
	// LastReady is the template that was serving when a change began. It is nil once the change is complete.
	LastReady *corev1.PodTemplateSpec `json:"lastReady,omitempty"`
	// Failure is nil unless the last pod of the present spec could not start.
	Failure *Failure `json:"failure,omitempty"`
}

// Failure is a pod that could not start.
type Failure struct {
	// Attempt changes with the spec, and with `kubectl rollout restart`.
	Attempt string    `json:"attempt"`
	Pod     string    `json:"pod"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	At      time.Time `json:"at"`
}

// RecordOf returns an empty record for a Deployment that is nil, or has none that can be read.
func RecordOf(backend *appsv1.Deployment) Record {
	var record Record
	if backend == nil || json.Unmarshal([]byte(backend.Annotations[Annotation]), &record) != nil {
		return Record{}
	}
	return record
}

// Text is the value of the annotation.
func (r Record) Text() string {
	text, _ := json.Marshal(r) // API types always encode
	return string(text)
}

// RolledBack reports whether the backend runs its last ready template in place of that of its spec.
func (r Record) RolledBack() bool { return r.Failure != nil && r.LastReady != nil }

// Cause is the failure as the service's status tells it, or nil.
func (r Record) Cause() *status.Cause {
	switch {
	case r.Failure == nil:
		return nil
	case r.RolledBack():
		return status.Because(v1alpha1.ReasonRolledBack, "The new version could not start, so the one before it runs. "+
			"Mend the service or its runtime, or try again with `kubectl rollout restart`. %s", r.Failure.Message)
	}
	return status.Because(r.Failure.Reason, "The last start failed. %s", r.Failure.Message)
}
