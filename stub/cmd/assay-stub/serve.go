package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path"

	"github.com/assay-project/assay/stub/engine"
	"github.com/assay-project/assay/stub/internal/weights"
)

var errCrash = errors.New("fault crash: exiting at start")

func (p process) serve(ctx context.Context, args []string) error {
	config, err := engine.ParseConfig(args, p.getenv)
	if err != nil {
		return err
	}
	config.Version = version
	if config.Fault == engine.Crash {
		return errCrash
	}
	// A model given as a path is on a volume already.
	if config.Model != "" && !path.IsAbs(config.Model) && len(weights.FromEnv(p.getenv)) > 0 {
		if err := p.download(config.Model); err != nil {
			return err
		}
	}
	listener, err := net.Listen("tcp", config.ListenAddr)
	if err != nil {
		return err
	}
	slog.Info("the simulated engine is listening", "address", listener.Addr(), "version", version, "model", config.Model, "fault", config.Fault)
	return engine.New(config).Serve(ctx, listener)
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
