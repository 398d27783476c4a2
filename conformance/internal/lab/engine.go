package lab

import (
	"cmp"
	"context"
	"os"

	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/internal/hub"
)

// ChooseEngine sets Engine by its name, and checks EngineImage and HubEndpoint as a user typed them.
func (c *Config) ChooseEngine(name string) (err error) {
	if c.Engine, err = engines.Parse(name); err != nil {
		return err
	}
	if c.Engine == nil && c.EngineImage != "" {
		return engines.ErrImageWithoutEngine
	}
	if c.HubEndpoint != "" {
		c.HubEndpoint, err = hub.ParseEndpoint(c.HubEndpoint)
	}
	return err
}

// preparedEngine is what a real engine needs from outside the lab. It is empty for the stub.
type preparedEngine struct {
	image    *engines.Image
	modelDir string
}

// prepareEngine puts the model and the image on this host's disk, so that the lab needs no network.
func (c Config) prepareEngine(ctx context.Context) (prepared preparedEngine, err error) {
	if c.Engine == nil {
		return prepared, nil
	}
	if c.servesHub() {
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
	if c.Engine == nil {
		return nil
	}
	return c.Engine.Check(ctx, c.EngineImage, c.hubEndpoint())
}

// servesHub reports whether the lab gets a model from a hub, and serves it to its pods.
func (c Config) servesHub() bool { return c.Engine != nil && !c.WithoutHub }

// hubEndpoint is where this host gets that model, or "" if it gets none.
func (c Config) hubEndpoint() string {
	if !c.servesHub() {
		return ""
	}
	return cmp.Or(c.HubEndpoint, hub.HuggingFace.Endpoint(os.Getenv))
}
