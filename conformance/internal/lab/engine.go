package lab

import (
	"cmp"
	"context"
	"os"

	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/internal/hub"
)

// ChooseEngine sets Engine by its name, or OwnEngine if there is a Machine and no name,
// and checks EngineImage and HubEndpoint as a user typed them.
func (c *Config) ChooseEngine(name string) (err error) {
	if c.Engine, err = engines.Parse(name); err != nil {
		return err
	}
	c.OwnEngine = c.Machine != nil && name == ""
	if c.Engine == nil && !c.OwnEngine && c.EngineImage != "" {
		return engines.ErrImageWithoutEngine
	}
	if c.HubEndpoint != "" {
		c.HubEndpoint, err = hub.ParseEndpoint(c.HubEndpoint)
	}
	return err
}

// preparedEngine is what a real engine needs from outside the lab. It is empty for the stub.
type preparedEngine struct {
	image *engines.Image
	// name is the image's repository and tag in the lab's registry.
	name string
	// model is nil if the lab's hub serves none.
	model    *hub.Model
	modelDir string
}

// prepareEngine puts the model and the image on this host's disk, so that the lab needs no network.
func (c Config) prepareEngine(ctx context.Context) (prepared preparedEngine, err error) {
	if c.OwnEngine {
		return c.prepareOwnEngine(ctx)
	}
	if c.Engine == nil {
		return prepared, nil
	}
	prepared.name = "engines/" + c.Engine.Name + ":lab"
	if c.servesHub() {
		prepared.model = &engines.Model
		prepared.modelDir, err = engines.Model.Fetch(ctx, c.hubEndpoint(), c.Progress)
		if err != nil {
			return prepared, err
		}
	}
	prepared.image, err = c.Engine.Image(ctx, c.EngineImage, c.Progress)
	return prepared, err
}

// CheckEngine returns why this host cannot get the real engine's model or image, or nil. It downloads neither.
func (c Config) CheckEngine(ctx context.Context) error {
	if c.OwnEngine {
		return c.checkOwnEngine(ctx)
	}
	if c.Engine == nil {
		return nil
	}
	return c.Engine.Check(ctx, c.EngineImage, c.hubEndpoint())
}

// servesHub reports whether the lab gets the model of Engine from a hub, and serves it to its pods.
func (c Config) servesHub() bool { return c.Engine != nil && !c.WithoutHub }

// hubEndpoint is where this host gets that model, or "" if it gets none.
func (c Config) hubEndpoint() string {
	if !c.servesHub() {
		return ""
	}
	return cmp.Or(c.HubEndpoint, hub.HuggingFace.Endpoint(os.Getenv))
}
