package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// MainService is the name of the service made from the profile as it is.
const MainService = "model"

// Service is a deployed LLMService. Its Manifests are what the suite meant to apply.
type Service struct {
	Manifests
	Name string
	// Gateway sends requests as a client would, with time for a cold start.
	Gateway Model
	// Prewarmed is set if the service prewarms, once the service is ready.
	Prewarmed *Prewarmed

	run          *Run
	firstBackend once[*appsv1.Deployment]
}

// Applied returns the main service once it has been created, ready or not.
func (r *Run) Applied(ctx context.Context) (*Service, error) {
	return r.applied.get(func() (*Service, error) { return r.Apply(ctx, MainService, func(Manifests) {}) })
}

// Main returns the main service once it has prewarmed and can take requests.
func (r *Run) Main(ctx context.Context) (*Service, error) {
	if r.ready.err != nil && r.readiedBy != r.currentCheck() {
		return nil, fmt.Errorf("the service never became ready; see %s", r.readiedBy)
	}
	return r.ready.get(func() (*Service, error) {
		r.readiedBy = r.currentCheck()
		s, err := r.Applied(ctx)
		if err != nil {
			return nil, err
		}
		if s.Service.Spec.Cache.Prewarm {
			if err := s.awaitPrewarm(ctx); err != nil {
				return nil, err
			}
		}
		return s, s.AwaitGateway(ctx)
	})
}

// OnMain makes a check's Run from one that needs the main service.
func OnMain(check func(context.Context, *Run, *Service) (string, error)) func(context.Context, *Run) (string, error) {
	return func(ctx context.Context, run *Run) (string, error) {
		service, err := run.Main(ctx)
		if err != nil {
			return "", Unobserved(err)
		}
		return check(ctx, run, service)
	}
}

// Apply creates a service, with a runtime of its own, from the profile's manifests as edit leaves them.
func (r *Run) Apply(ctx context.Context, name string, edit func(Manifests)) (*Service, error) {
	if r.retries > 0 && name != MainService {
		name = fmt.Sprintf("%s-%d", name, r.retries+1) // the earlier attempt's may still be going
	}
	s := &Service{Manifests: ManifestsOf(r.Profile, r.Namespace.Name, name), Name: name, run: r}
	edit(s.Manifests)
	s.Gateway = Model{
		run: r, Via: "through the gateway of " + name, Name: s.ServedName(),
		Client: probe.Client{HTTP: r.Cluster.ServiceClient(r.Namespace.Name, name, 80), BaseURL: tunnelURL},
		Limit:  r.Profile.Limits.ColdStart.Duration + r.Profile.Limits.Request.Duration,
	}
	if s.Service.Spec.Endpoint.Authentication != nil {
		if err := s.createKey(ctx); err != nil {
			return nil, Unobserved(err)
		}
	}
	sent := r.Sent(s.Manifests)
	// A runtime has no namespace. As the namespace's dependent, it goes even if this process is killed.
	sent.Runtime.Labels = labels.Merge(sent.Runtime.Labels, labels.Set{RunLabel: r.Report.Run.ID})
	sent.Runtime.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Namespace", Name: r.Namespace.Name, UID: r.Namespace.UID}}
	r.KeepYAML(sent.Runtime, "manifests", name, "runtime.yaml")
	r.KeepYAML(sent.Service, "manifests", name, "service.yaml")
	for _, object := range []client.Object{sent.Runtime, sent.Service} {
		// A field that the cluster would drop must not pass for tested.
		if err := r.Cluster.Create(ctx, object, client.FieldValidation(metav1.FieldValidationStrict)); err != nil {
			return nil, fmt.Errorf("the cluster refused the manifests of %s: %w", name, err)
		}
	}
	return s, nil
}

// AwaitGateway waits until the gateway answers and the autoscaler listens to it.
func (s *Service) AwaitGateway(ctx context.Context) error {
	return s.run.Await(ctx, "the gateway and the autoscaler of "+s.Name+" to be ready", s.run.Profile.Limits.Ready.Duration, func(ctx context.Context) error {
		status, err := s.Status(ctx)
		if err != nil {
			return err
		}
		if err := s.run.Cluster.RolledOut(s.Service.Namespace, v1alpha1.GatewayName(s.Name))(ctx); err != nil {
			return fmt.Errorf("%w (%s)", err, DescribeStatus(status))
		}
		if !meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionAutoscalingReady) {
			return errors.New(DescribeStatus(status))
		}
		_, err = Get(ctx, s.HTTP(), "/healthz")
		return err
	})
}

// Status reads the service's.
func (s *Service) Status(ctx context.Context) (v1alpha1.LLMServiceStatus, error) {
	var live v1alpha1.LLMService
	err := s.run.Cluster.Get(ctx, client.ObjectKeyFromObject(s.Service), &live)
	return live.Status, err
}

// DescribeStatus says a status in one line.
func DescribeStatus(status v1alpha1.LLMServiceStatus) string {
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

// Remove deletes the service, after keeping its last status and metrics. It does not wait.
func (s *Service) Remove(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	s.KeepState(ctx)
	_ = s.run.Cluster.Delete(ctx, s.Service) // at worst it goes with the namespace
}

// KeepState saves the service's status and its gateway's metrics as evidence.
func (s *Service) KeepState(ctx context.Context) {
	r := s.run
	s.KeepStatus(ctx, string(r.currentCheck()))
	if metrics, err := s.Metrics(ctx); err == nil {
		r.Keep(metrics.Text, "metrics", string(r.currentCheck())+"-"+s.Name+"-gateway.txt")
	}
}

// KeepStatus saves the service's status as that of one moment.
func (s *Service) KeepStatus(ctx context.Context, moment string) {
	if status, err := s.Status(ctx); err == nil {
		s.run.KeepYAML(status, "status", s.Name, moment+".yaml")
	}
}
