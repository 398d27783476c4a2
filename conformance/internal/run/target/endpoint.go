package target

import (
	"context"
	"os"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/run/config"
)

// endpoint is a server that the user started on this host. Like nowhere, it has no cluster and leaves nothing behind.
type endpoint struct{ *nowhere }

func newEndpoint(c config.Config) (endpoint, error) {
	base, err := newNowhere(c)
	return endpoint{base}, err
}

func (e endpoint) Describe() Description {
	description := e.nowhere.Describe()
	description.Banner = "This run uses the server at " + e.config.Endpoint + ", and no cluster."
	return description
}

func (e endpoint) Open(ctx context.Context, setup Setup) (harness.Env, error) {
	client := e.client()
	setup.Redactor.Add(client.APIKey)
	setup.Facts.SawEndpoint()
	env, err := e.nowhere.Open(ctx, setup)
	env.Endpoint = client
	return env, err
}

func (e endpoint) client() *probe.Client {
	return &probe.Client{BaseURL: e.config.Endpoint, APIKey: os.Getenv(config.EndpointKeyVariable)}
}
