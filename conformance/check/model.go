package check

import (
	"context"
	"errors"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/probe"
)

// Model is the profile's model, reached at an engine or through a gateway.
type Model struct {
	// Name is the model's name in requests.
	Name string
	// Pod is where the engine runs. It is nil for a gateway, and for the user's endpoint.
	Pod *corev1.Pod
	// HTTP and URL are for requests of your own, such as URL + "/metrics". Those are not kept as evidence.
	HTTP *http.Client
	URL  string
	// APIKey is the bearer key that such requests need, if any.
	APIKey string

	t      *harness.T
	served harness.Model
}

// Engine returns an engine that has loaded the model, and that stays up until the attempt ends. It is a backend of
// the main service if the run uses a stack. Otherwise it is the runtime level's pod, or the user's endpoint.
func (t *T) Engine(ctx context.Context) (*Model, error) {
	attempt := t.attempt()
	if attempt.Deploys {
		return t.backend(ctx)
	}
	if attempt.Cluster == nil && attempt.Endpoint == nil {
		return nil, Unobserved(errors.New("this run has no engine; give the check the runtime level or a higher one"))
	}
	engine, err := attempt.Engine(ctx)
	if err != nil {
		return nil, Unobserved(err)
	}
	return newModel(attempt, engine), nil
}

func (t *T) backend(ctx context.Context) (*Model, error) {
	service, err := t.attempt().Main(ctx)
	if err != nil {
		return nil, Unobserved(err)
	}
	ready, stop, err := service.Warm(ctx)
	if err != nil {
		return nil, Unobserved(err)
	}
	t.Cleanup(func(context.Context) error {
		stop()
		return nil
	})
	return newModel(t.attempt(), service.Replica(&ready[0])), nil
}

// Gateway returns the main service as its clients reach it. Its backend may be at zero, so a request may wake it.
func (t *T) Gateway(ctx context.Context) (*Model, error) {
	attempt := t.attempt()
	if !attempt.Deploys {
		return nil, Unobserved(errors.New("this run has no gateway; give the check the integrated level or a higher one"))
	}
	service, err := attempt.Main(ctx)
	if err != nil {
		return nil, Unobserved(err)
	}
	return newModel(attempt, service.Gateway), nil
}

func newModel(t *harness.T, served harness.Model) *Model {
	client := served.Client
	model := &Model{Name: served.Name, Pod: served.Pod, HTTP: client.HTTP, APIKey: client.APIKey, t: t, served: served}
	model.URL = strings.TrimSuffix(strings.TrimRight(client.BaseURL, "/"), "/v1")
	if model.HTTP == nil {
		model.HTTP = http.DefaultClient
	}
	return model
}

// Ask sends one chat completion at temperature 0, keeps it as evidence, and returns the answer's text.
// An answer that is refused, cut or empty is an error.
func (m *Model) Ask(ctx context.Context, prompt string, maxTokens int) (string, error) {
	record := m.served.Send(ctx, probe.Request{Prompt: prompt, MaxTokens: maxTokens, Stream: true})
	return record.Content, record.Complete()
}

// Exec runs a command in the engine's container, without a shell, and returns what it printed. A command that exits
// with another status than 0 is an error. Without a Pod, the error is one from [Unobserved].
func (m *Model) Exec(ctx context.Context, command ...string) ([]byte, error) {
	if m.Pod == nil {
		return nil, Unobserved(errors.New("the engine is in no pod of this run, so no command can be run beside it"))
	}
	return m.t.Exec(ctx, m.Pod, command)
}
