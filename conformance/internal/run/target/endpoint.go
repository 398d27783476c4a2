package target

import (
	"context"
	"os"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/devices"
)

// productLimit is how long the vendor's tool gets to name this host's product.
const productLimit = 30 * time.Second

// endpoint is a server that the user started on this host. Like nowhere, it has no cluster and leaves nothing behind.
type endpoint struct{ *nowhere }

func newEndpoint(c config.Config) (endpoint, error) {
	selected, err := selectForThisHost(c.Device)
	if err != nil {
		return endpoint{}, err
	}
	base, err := nowhereWith(c, selected)
	return endpoint{base}, err
}

// selectForThisHost picks among a vendor's profiles by what its tool shows. If the tool fails, the default profile
// stands, and runtime.inventory then reports the failure.
func selectForThisHost(device string) (*devices.Profile, error) {
	selected, err := selectProfile(device, nil)
	if err != nil || len(devices.OfVendor(device)) == 0 {
		return selected, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), productLimit)
	defer cancel()
	if seen, err := selected.Tool.Run(ctx); err == nil {
		return devices.SelectSeen(device, seen)
	}
	return selected, nil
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
