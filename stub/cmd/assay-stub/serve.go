package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path"
	"strconv"
	"time"

	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/stub/engine"
	"github.com/assay-project/assay/stub/internal/weights"
)

var errCrash = errors.New("fault crash: exiting at start")

func (p process) serve(ctx context.Context, args []string) error {
	config, err := engine.ParseConfig(args, p.getenv)
	if err != nil {
		return err
	}
	config.Version, config.StallOnStop = version, true
	if config.Fault == engine.Crash {
		return errCrash
	}
	// A model given as a path is on a volume already.
	if config.Model != "" && !path.IsAbs(config.Model) && len(weights.FromEnv(p.getenv)) > 0 {
		if err := p.reachHub(config.Imitated().ModelScope); err != nil {
			return err
		}
		if err := p.download(config.Model); err != nil {
			return err
		}
	}
	if err := findWeights(p.getenv(engine.EnvWeights)); err != nil {
		return err
	}
	// vLLM refuses connections until its model is loaded.
	loaded := time.After(config.StartupDelay)
	if config.Fault == engine.NeverReady {
		loaded = nil
	}
	if config.Fault == engine.IgnoreSigterm {
		ctx = context.WithoutCancel(ctx)
	}
	select {
	case <-loaded:
	case <-ctx.Done():
		if os.Getpid() != 1 {
			return nil
		}
		// vLLM has no handler yet, so as a container's first process it never gets the signal.
		ctx = context.WithoutCancel(ctx)
		<-loaded
	}
	config.StartupDelay = 0
	if config.Fault != engine.IdleDevice {
		held, err := p.holdDevices(p.devicesToUse(args, config))
		if err != nil {
			return err
		}
		defer held.Close()
		config.OnToken = held.Work
	}
	var listeners []net.Listener
	for _, address := range config.Addresses() {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		defer listener.Close()
		listeners = append(listeners, listener)
		slog.Info("the simulated engine is listening",
			"address", listener.Addr(), "version", version, "model", config.Model, "fault", config.Fault)
	}
	return engine.New(config).Serve(ctx, listeners...)
}

// findWeights fails as a real engine does if its model's folder is missing or empty. With no folder, it looks for none.
func findWeights(dir string) error {
	if dir == "" {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err == nil && len(entries) == 0 {
		err = fmt.Errorf("%s is empty", dir)
	}
	if err != nil {
		return fmt.Errorf("cannot load the model: %w", err)
	}
	return nil
}

// reachHub fails as vLLM does, which asks its hub even for weights that it has, unless it is told to stay offline.
// The stub contacts nothing beyond loopback, so it takes a hub at any other address to be there.
func (p process) reachHub(useModelScope string) error {
	if offline, _ := strconv.ParseBool(p.getenv("HF_HUB_OFFLINE")); offline {
		return nil
	}
	kind := hub.HuggingFace
	if modelScope, _ := strconv.ParseBool(p.getenv(useModelScope)); modelScope {
		kind = hub.ModelScope
	}
	address, _ := url.Parse(kind.Mirror(p.getenv))
	if address == nil || !net.ParseIP(address.Hostname()).IsLoopback() || address.Port() == "" {
		return nil
	}
	connection, err := net.DialTimeout("tcp", address.Host, 5*time.Second)
	if err != nil {
		return fmt.Errorf("cannot list the model's files on the hub: %w", err)
	}
	return connection.Close()
}

func (p process) download(model string) error {
	fault, err := engine.ParseFault(p.getenv(engine.EnvFault))
	if err != nil {
		return fmt.Errorf("%s: %w", engine.EnvFault, err)
	}
	if fault == engine.Crash {
		return errCrash
	}
	file, fetched, err := weights.FromEnv(p.getenv).Fetch(model, fault == engine.ColdCache)
	if err != nil {
		return err
	}
	slog.Info("simulated weights are in the cache", "model", model, "file", file, "fetched", fetched)
	return nil
}
