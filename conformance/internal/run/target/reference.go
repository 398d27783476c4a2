package target

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness/accuracy"
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/suites/extended"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/stub/engine"
)

// describeLimit is how long an endpoint may take to list its models.
const describeLimit = 15 * time.Second

// referenceAt returns what extended.accuracy compares with at a place, or nil. It refuses one for another model.
//
// Where a simulation replaces the profile's model, it replaces the reference too. The user's is still held against
// the profile first, so that a rehearsal finds what a run on hardware would refuse.
func referenceAt(ctx context.Context, c config.Config, at Target) (*accuracy.Reference, error) {
	if !c.Chooses(extended.Accuracy.ID) {
		return nil, nil
	}
	if server, isEndpoint := at.(endpoint); isEndpoint {
		return c.Trusted, refuseForServer(ctx, c.Trusted, server.client())
	}
	if c.RealEngine != nil && c.Reference != "" && c.Weights != "" {
		return c.Trusted, nil
	}
	if c.RealEngine != nil && c.Reference != "" {
		return c.Trusted, refuseForModel(c.Trusted, accuracy.Model{ID: engines.Model.ID, Revision: engines.Model.Revision})
	}

	if err := refuseForProfile(c.Trusted, at.Describe().Profile.Declared); err != nil {
		return nil, err
	}
	named, isCluster := at.(*cluster)
	switch {
	case isCluster && !named.simulated, c.RunsOwnEngine():
		return c.Trusted, nil
	case c.RealEngine != nil:
		return engines.Reference()
	}
	return stubReference(ctx)
}

// refuseForProfile goes by the model's name on its hub. Other weights have no such name, so only the comparison itself
// can tell whether the reference is for them.
func refuseForProfile(reference *accuracy.Reference, profile *devices.Profile) error {
	source := workload.Main(profile).Model()
	if _, fromHub := hub.KindOf(source.URI); !fromHub {
		return nil
	}
	return refuseForModel(reference, accuracy.Model{ID: profile.ModelID(), Revision: source.Revision})
}

func refuseForModel(reference *accuracy.Reference, model accuracy.Model) error {
	if reference == nil || reference.Model.Agrees(model) {
		return nil
	}
	return fmt.Errorf("the reference is for the model %.200q, but this run serves %q; "+
		"record one for that with `assay reference`", reference.Model, model)
}

// refuseForServer goes by what the server says, since it need not have the profile's model.
func refuseForServer(ctx context.Context, reference *accuracy.Reference, client *probe.Client) error {
	if reference == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, describeLimit)
	defer cancel()
	all, err := accuracy.ServedBy(client.Engine(ctx))
	if err != nil {
		return fmt.Errorf("cannot tell whether the reference is for the endpoint's model: %w", err)
	}
	for _, served := range all {
		if reference.Model.Agrees(served.Model) {
			return nil
		}
	}
	return fmt.Errorf("the reference is for the model %.200q, but the endpoint serves %s; record one for that with "+
		"`assay reference` or, if these are the same weights, serve them under the reference's name",
		reference.Model, accuracy.List(all))
}

// stubReference asks a stub that has no fault, in this process.
func stubReference(ctx context.Context) (*accuracy.Reference, error) {
	const name = "assay-stub"
	stub := engine.New(engine.Config{TokenCount: 100})
	client := probe.Client{HTTP: &http.Client{Transport: inProcess{stub}}, BaseURL: "http://localhost"}
	answers, err := accuracy.Record(ctx, client, name, time.Minute)
	if err != nil {
		return nil, err
	}
	return accuracy.NewReference(accuracy.Model{ID: name}, probe.Engine{Name: name}, answers)
}

// inProcess hands each request to a handler, with no network between them.
type inProcess struct{ handler http.Handler }

func (p inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	response := httptest.NewRecorder()
	p.handler.ServeHTTP(response, request)
	return response.Result(), nil
}
