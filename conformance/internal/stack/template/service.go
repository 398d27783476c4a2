package template

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/stack"
)

// service is the objects that a folder's templates made for one Spec. It has none of the optional interfaces.
type service struct {
	*Folder
	cluster *kube.Cluster
	at      location
	anchor  *corev1.ConfigMap
	objects []*unstructured.Unstructured
}

// Ready holds if the control plane is ready, and the objects have the conditions of readyWhen.
func (s *service) Ready(ctx context.Context) error {
	for _, component := range s.ControlPlane {
		if err := component.Ready(ctx, s.cluster); err != nil {
			return err
		}
	}
	statuses, err := s.statuses(ctx)
	for _, status := range statuses {
		for _, wanted := range s.ReadyWhen {
			if wanted.Kind == status.Kind && !meta.IsStatusConditionTrue(status.Conditions, wanted.Type) {
				return fmt.Errorf("the %s %s is not %s: %s", status.Kind, status.Name, wanted.Type, summarise(statuses))
			}
		}
	}
	return err
}

func (s *service) Client() probe.Client {
	// The tunnel decides where a request goes, so the URL's host is only its header.
	return probe.Client{
		HTTP:    s.cluster.ServiceClient(s.at.Namespace, s.at.Service, s.at.Port),
		BaseURL: "http://" + s.at.Host + s.at.Prefix,
	}
}

func (s *service) Deployment() string { return s.at.deployment }

func (s *service) Remove(ctx context.Context) error {
	return client.IgnoreNotFound(s.cluster.Delete(ctx, s.anchor.DeepCopy()))
}

func (s *service) Status(ctx context.Context) (stack.Status, error) {
	statuses, err := s.statuses(ctx)
	document, _ := json.Marshal(statuses) // they were read from JSON
	return stack.Status{Summary: summarise(statuses), Document: document}, err
}

// objectStatus is the conditions of one object.
type objectStatus struct {
	Kind       string             `json:"kind"`
	Name       string             `json:"name"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

func (s *service) statuses(ctx context.Context) (statuses []objectStatus, _ error) {
	for _, sent := range s.objects {
		live := sent.DeepCopy()
		if err := s.cluster.Get(ctx, client.ObjectKeyFromObject(sent), live); err != nil {
			return nil, err
		}
		var read struct {
			Status objectStatus `json:"status"`
		}
		// A status of another shape has no conditions, which Ready then says.
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &read)
		statuses = append(statuses, objectStatus{sent.GetKind(), sent.GetName(), read.Status.Conditions})
	}
	return statuses, nil
}

// summarise says in one line which conditions are not true.
func summarise(statuses []objectStatus) string {
	var clauses []string
	for _, status := range statuses {
		for _, c := range status.Conditions {
			if c.Status != metav1.ConditionTrue {
				clause := fmt.Sprintf("%s %s=%s, %s", status.Kind, c.Type, c.Status, cmp.Or(c.Message, c.Reason, "no reason"))
				clauses = append(clauses, clause)
			}
		}
	}
	return cmp.Or(strings.Join(clauses, "; "), "no condition of its objects says why; see the control plane's logs")
}
