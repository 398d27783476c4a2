package plugin

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/assay-project/assay/internal/deviceplugin"
	"github.com/assay-project/assay/stub/simulation"
)

const kubeletSocket = "kubelet.sock"

// Dirs are kubelet's folders.
type Dirs struct{ Plugins, PodResources string }

// Run serves the devices until ctx ends; see deviceplugin.Serve.
func (p *Plugin) Run(ctx context.Context, dirs Dirs) error {
	// Kubelet leaves folders here alone. Each plugin starts with unused devices, and leaves no files behind.
	p.filesDir = filepath.Join(dirs.Plugins, deviceplugin.Name(p.config.Resource))
	if err := os.RemoveAll(p.filesDir); err != nil {
		return err
	}
	defer os.RemoveAll(p.filesDir)

	var watchers sync.WaitGroup
	defer watchers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if p.config.Fault == simulation.LeakedDevice {
		watchers.Go(func() { p.leak(ctx, filepath.Join(dirs.PodResources, kubeletSocket)) })
	}
	slog.Info("offering simulated devices to kubelet", "resource", p.config.Resource, "ids", p.node.IDs())
	return deviceplugin.Serve(ctx, dirs.Plugins, p.config.Resource, p)
}
