package profile

import (
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

// AnnotationInjected holds the record of what a profile added to a workload. Workloads keep it for as long as they
// live, so its format may only grow.
const AnnotationInjected = "serving.noctaya.io/hardware-profile-injected"

type record struct {
	Targets map[string]targetRecord `json:"targets,omitempty"`
	Labels  map[string]imposed      `json:"labels,omitempty"`
}

type targetRecord struct {
	Requests      map[corev1.ResourceName]string `json:"requests,omitempty"`
	Limits        map[corev1.ResourceName]string `json:"limits,omitempty"`
	NodeSelector  map[string]imposed             `json:"nodeSelector,omitempty"`
	Tolerations   []corev1.Toleration            `json:"tolerations,omitempty"`
	MadeContainer bool                           `json:"madeContainer,omitempty"`
	MadeTemplate  bool                           `json:"madeTemplate,omitempty"`
}

// imposed is an entry that the profile set, with the user's value if it replaced one.
type imposed struct {
	Value    string  `json:"value"`
	Replaced *string `json:"replaced,omitempty"`
}

func (r record) String() string {
	text, _ := json.Marshal(r) // cannot fail for these types
	return string(text)
}

func (r record) save(workload *unstructured.Unstructured) {
	if len(r.Targets)+len(r.Labels) > 0 {
		within(workload.Object, "metadata", "annotations")[AnnotationInjected] = r.String()
	}
}

// recordOf returns nil if the workload has no record, or a damaged one.
func recordOf(workload *unstructured.Unstructured) (*record, error) {
	text := workload.GetAnnotations()[AnnotationInjected]
	if text == "" {
		return nil, nil
	}
	var injected record
	if err := json.Unmarshal([]byte(text), &injected); err != nil {
		return nil, fmt.Errorf("annotation %s has been damaged; remove it: %w", AnnotationInjected, err)
	}
	return &injected, nil
}

// KeepRecord copies a sound record from the stored workload into an update that has lost or damaged it.
func KeepRecord(before, after *unstructured.Unstructured) {
	stored, _ := recordOf(before)
	if written, _ := recordOf(after); stored != nil && written == nil {
		within(after.Object, "metadata", "annotations")[AnnotationInjected] = before.GetAnnotations()[AnnotationInjected]
	}
}

// Withdraw returns a copy of the workload without what its record lists, and without the record. A value that has been
// changed since is the user's, and stays.
func Withdraw(workload *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	own := workload.DeepCopy()
	injected, err := recordOf(own)
	if err != nil {
		return nil, err
	}
	if injected == nil {
		return own, nil
	}
	targets, err := targetsOf(own)
	if err != nil {
		return nil, err
	}
	for _, t := range targets {
		if err := t.withdraw(injected.Targets[t.recordKey()]); err != nil {
			return nil, err
		}
	}
	lift(injected.Labels, at(own.Object, "metadata"), "labels")
	remove(at(own.Object, "metadata"), "annotations", AnnotationInjected)
	return own, nil
}

func (t *target) withdraw(added targetRecord) error {
	v, err := t.read()
	if err != nil {
		return err
	}
	for list, entries := range map[string]map[corev1.ResourceName]string{requests: added.Requests, limits: added.Limits} {
		for name, text := range entries {
			injected, err := parseQuantity(text)
			if now := t.find(v, list, name); err == nil && now != nil && now.Equal(injected) {
				remove(t.container, "resources", list, string(name))
			}
		}
	}
	lift(added.NodeSelector, t.pod, "nodeSelector")
	for _, toleration := range added.Tolerations {
		i := slices.IndexFunc(v.Tolerations, func(now corev1.Toleration) bool {
			return sameAs(toleration)(now) && ptr.Equal(now.TolerationSeconds, toleration.TolerationSeconds)
		})
		if i < 0 {
			continue
		}
		v.Tolerations = slices.Delete(v.Tolerations, i, i+1)
		if t.pod["tolerations"] = slices.Delete(t.pod["tolerations"].([]any), i, i+1); len(v.Tolerations) == 0 {
			delete(t.pod, "tolerations")
		}
	}
	if added.MadeContainer && len(t.container) == 1 && len(t.containers()) == 1 {
		delete(t.pod, "containers")
	}
	if added.MadeTemplate && len(t.pod) == 0 {
		delete(t.parent, "template")
	}
	return nil
}

// lift undoes impose.
func lift(changes map[string]imposed, holder object, field string) {
	for key, change := range changes {
		switch entries := at(holder, field); {
		case entries[key] != change.Value:
		case change.Replaced != nil:
			entries[key] = *change.Replaced
		default:
			remove(holder, field, key)
		}
	}
}
