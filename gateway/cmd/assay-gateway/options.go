package main

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/internal/launch/wire"
)

// options are the flags of serve.
type options struct {
	server.Config
	front                    frontOptions
	scalerListen, peerListen string
	backends                 []string
	coldMode, routing        string
}

func (o *options) bind(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&o.BackendService, "backend-service", "", "Service whose pods are the engines")
	flags.StringVar(&o.ClientService, "client-service", "", "Service whose pods are the gateway's replicas")
	flags.StringArrayVar(&o.backends, "backend", nil,
		"HOST:PORT of an engine, in place of the two Services; may be repeated")
	flags.StringArrayVar(&o.Models, "model", nil,
		"name that /v1/models lists until an engine has answered; may be repeated")
	flags.BoolVar(&o.StrictModels, "strict-models", false,
		"the engines serve no name but those of --model, so refuse others without a wake")
	flags.StringVar(&o.HealthPath, "health-path", "/health",
		"path to probe on an engine that is starting; if empty, the gateway waits for kubelet")
	flags.IntVar(&o.DrainPort, "drain-port", 0, "port of the engines' drain sidecar; 0 if they have none")

	flags.IntVar(&o.Target, "target", 10, "number of requests that each backend replica should have")
	flags.IntVar(&o.MaxPerBackend, "max-per-backend", 0,
		"limit on the requests that one engine is given at a time, beyond which they wait; 0 is no limit")
	flags.StringVar(&o.routing, "routing", "conversation",
		"conversation keeps the turns of one conversation on one engine; least-loaded goes by load alone")
	flags.StringVar(&o.coldMode, "cold-mode", "keepalive",
		"keepalive holds requests while no backend is ready; reject refuses them")
	flags.DurationVar(&o.HeartbeatInterval, "heartbeat-interval", 10*time.Second,
		"time between comments on a stream that has not begun")
	flags.DurationVar(&o.ActivationTimeout, "activation-timeout", 5*time.Minute,
		"how long a request may wait for a backend")
	flags.DurationVar(&o.ResponseTimeout, "response-timeout", 10*time.Minute,
		"how long an engine may take to send its first content")
	flags.DurationVar(&o.StallTimeout, "stall-timeout", 2*time.Minute,
		"how long an engine may be silent after its first content")
	flags.DurationVar(&o.DrainTimeout, "drain-timeout", 2*time.Minute,
		"how long requests may go on at shutdown, in addition to the activation timeout")

	flags.StringVar(&o.KeyFile, "key-file", "",
		"file with KEY or \"NAME: KEY\" on each line, which is read again every second")
	flags.StringVar(&o.KeySource, "key-source", "", "where that file comes from, for error messages")
	flags.StringVar(&o.ScalerTLSDir, "scaler-tls-dir", "",
		"folder with tls.crt, tls.key and ca.crt, for mutual TLS with KEDA")

	o.front.bind(flags, 100)
	flags.StringVar(&o.scalerListen, "scaler-listen", anyHost(wire.ScalerPort), "address for KEDA's gRPC calls")
	flags.StringVar(&o.peerListen, "peer-listen", anyHost(wire.PeerPort), "address for other replicas")
}

// complete checks the flags, naming every fault, and derives the rest of the configuration.
func (o *options) complete() error {
	found := o.front.complete()
	o.Config.Config, o.Settle = o.front.limits, o.front.settle
	require := found.require
	if len(o.backends) > 0 {
		require(o.BackendService == "" && o.ClientService == "", "--backend excludes --backend-service and --client-service")
	} else {
		require(o.BackendService != "" && o.ClientService != "", "give --backend-service and --client-service, or --backend")
	}
	require(!o.StrictModels || len(o.Models) > 0, "--strict-models needs at least one --model")
	o.RejectCold = strings.EqualFold(o.coldMode, "reject")
	require(o.RejectCold || strings.EqualFold(o.coldMode, "keepalive"), "--cold-mode must be keepalive or reject, got %q",
		o.coldMode)
	o.ByConversation = strings.EqualFold(o.routing, "conversation")
	require(o.ByConversation || strings.EqualFold(o.routing, "least-loaded"),
		"--routing must be conversation or least-loaded, got %q", o.routing)
	require(!strings.ContainsFunc(o.HealthPath, func(r rune) bool { return r <= ' ' }),
		"--health-path must be a URL path, got %q", o.HealthPath)
	require(o.DrainPort >= 0 && o.DrainPort <= 65535, "--drain-port must be 0 to 65535, got %d", o.DrainPort)
	require(o.Target > 0, "--target must be above 0, got %d", o.Target)
	require(o.HeartbeatInterval > 0, "--heartbeat-interval must be above 0, got %s", o.HeartbeatInterval)
	require(o.ActivationTimeout > 0, "--activation-timeout must be above 0, got %s", o.ActivationTimeout)
	require(o.MaxPerBackend >= 0, "--max-per-backend must not be negative, got %d", o.MaxPerBackend)
	require(o.ResponseTimeout > 0, "--response-timeout must be above 0, got %s", o.ResponseTimeout)
	require(o.StallTimeout > 0, "--stall-timeout must be above 0, got %s", o.StallTimeout)
	require(o.DrainTimeout >= 0, "--drain-timeout must not be negative, got %s", o.DrainTimeout)

	if o.HealthPath != "" && o.HealthPath[0] != '/' { // as kubelet reads a probe's path
		o.HealthPath = "/" + o.HealthPath
	}
	return errors.Join(found...)
}
