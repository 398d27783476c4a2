package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/assay-project/assay/stub/internal/plugin"
	"github.com/assay-project/assay/stub/simulation"
)

func (p process) devicePlugin(ctx context.Context) error {
	var config simulation.Config
	decoder := json.NewDecoder(strings.NewReader(p.getenv(simulation.EnvConfig)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&config); err != nil {
		return fmt.Errorf("%s: expected the plugin's configuration as JSON: %w", simulation.EnvConfig, err)
	}
	devices, err := plugin.New(config)
	if err != nil {
		return fmt.Errorf("%s: %w", simulation.EnvConfig, err)
	}
	slog.Info("the simulated device plugin is starting; its devices do not exist", "version", version, "fault", config.Fault)
	return devices.Run(ctx, plugin.Dirs{Plugins: simulation.PluginDir, PodResources: simulation.PodResourcesDir})
}

// tool prints the same whatever its arguments: the layout that the profile's command asks for.
func (p process) tool() error {
	output := p.getenv(simulation.EnvToolOutput)
	if output == "" {
		return errors.New("no simulated device was allocated to this container")
	}
	_, err := fmt.Fprintf(p.stdout, "%s\n%s", simulation.Mark, output)
	return err
}
