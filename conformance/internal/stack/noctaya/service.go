package noctaya

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// Service is a deployed LLMService. It has every optional interface of package stack.
type Service struct {
	site stack.Site
	sent workload.Spec
	// key is the first bearer key of a service that asks for one.
	key string
}

var _ interface {
	stack.Service
	stack.Gateway
	stack.Explainer
	stack.Prewarmer
	stack.Editor
} = (*Service)(nil)

// Ready holds once the gateway answers and the autoscaler listens to it.
func (s *Service) Ready(ctx context.Context) error {
	status, err := s.APIStatus(ctx)
	if err != nil {
		return err
	}
	if err := s.site.Cluster.RolledOut(s.sent.Namespace(), v1alpha1.GatewayName(s.sent.Name()))(ctx); err != nil {
		return fmt.Errorf("%w (%s)", err, describe(status))
	}
	if !meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionAutoscalingReady) {
		return errors.New(describe(status))
	}
	return s.Healthy(ctx)
}

// Client leads to the gateway, with the service's key.
func (s *Service) Client() probe.Client {
	client := s.gateway()
	client.APIKey = s.key
	return client
}

// Deployment names the backend's.
func (s *Service) Deployment() string { return v1alpha1.BackendName(s.sent.Name()) }

// Remove deletes the LLMService, which owns all else but its runtime.
func (s *Service) Remove(ctx context.Context) error {
	return client.IgnoreNotFound(s.site.Cluster.Delete(ctx, s.sent.Service.DeepCopy()))
}

// APIStatus reads the status that the operator last wrote.
func (s *Service) APIStatus(ctx context.Context) (v1alpha1.LLMServiceStatus, error) {
	var live v1alpha1.LLMService
	err := s.site.Cluster.Get(ctx, client.ObjectKeyFromObject(s.sent.Service), &live)
	return live.Status, err
}

// Status is APIStatus in the form of any stack's.
func (s *Service) Status(ctx context.Context) (stack.Status, error) {
	status, err := s.APIStatus(ctx)
	document, _ := json.Marshal(status) // it was read from JSON
	return stack.Status{Summary: describe(status), Document: document}, err
}

// describe says a status in one line.
func describe(status v1alpha1.LLMServiceStatus) string {
	if status.Phase == "" {
		return "the service has no status; see the operator's log"
	}
	text := "the phase is " + string(status.Phase)
	for _, c := range status.Conditions {
		if strings.Contains(text, c.Message) {
			c.Message = "" // several conditions may have one cause
		}
		text += fmt.Sprintf("; %s=%s, %s", c.Type, c.Status, cmp.Or(c.Message, c.Reason))
	}
	return text
}

// HasReason holds if one of the service's conditions gives the reason.
func (s *Service) HasReason(reason string) kube.Condition {
	return func(ctx context.Context) error {
		status, err := s.APIStatus(ctx)
		if err == nil && !slices.ContainsFunc(status.Conditions, func(c metav1.Condition) bool {
			return c.Reason == reason
		}) {
			return errors.New(describe(status))
		}
		return err
	}
}

// SaysPullFailed holds if a condition has the reason ImagePullFailed.
func (s *Service) SaysPullFailed(ctx context.Context) error {
	return s.HasReason(v1alpha1.ReasonImagePullFailed)(ctx)
}

// PrewarmJob returns the Job that the service owns.
func (s *Service) PrewarmJob(ctx context.Context) (*batchv1.Job, error) {
	var jobs batchv1.JobList
	if err := s.site.Cluster.List(ctx, &jobs, client.InNamespace(s.sent.Namespace())); err != nil {
		return nil, err
	}
	isService := func(owner metav1.OwnerReference) bool {
		return owner.Kind == ServiceKind && owner.Name == s.sent.Name()
	}
	for _, job := range jobs.Items {
		if slices.ContainsFunc(job.OwnerReferences, isService) {
			return &job, nil
		}
	}
	status, err := s.APIStatus(ctx)
	if err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("the service owns no Job (%s)", describe(status))
}

// Edit changes the service and its runtime in the cluster. It sends only what the change touches.
func (s *Service) Edit(ctx context.Context, change func(workload.Spec)) error {
	cluster := s.site.Cluster
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live := workload.Spec{Runtime: &v1alpha1.InferenceRuntime{}, Service: &v1alpha1.LLMService{}}
		err := errors.Join(
			cluster.Get(ctx, client.ObjectKeyFromObject(s.sent.Runtime), live.Runtime),
			cluster.Get(ctx, client.ObjectKeyFromObject(s.sent.Service), live.Service),
		)
		if err != nil {
			return err
		}
		changed := live.Altered(change)
		if !equality.Semantic.DeepEqual(changed.Runtime, live.Runtime) {
			if err := cluster.Update(ctx, changed.Runtime); err != nil {
				return err
			}
		}
		return cluster.Patch(ctx, changed.Service, client.MergeFrom(live.Service))
	})
}
