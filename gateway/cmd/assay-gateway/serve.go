package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/gateway/internal/server"
)

func newServeCommand() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve clients, and report their demand to KEDA",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return o.serve(command.Context()) },
	}
	o.bind(command.Flags())
	return command
}

func (o *options) serve(ctx context.Context) (err error) {
	if err := o.complete(); err != nil {
		return err
	}
	if len(o.backends) > 0 {
		o.Cluster, err = o.fixedCluster()
	} else {
		o.Cluster, o.PodName, err = ownCluster()
	}
	if errors.Is(err, errNotInPod) {
		return fmt.Errorf("--backend-service %w; elsewhere use --backend HOST:PORT", err)
	} else if err != nil {
		return err
	}
	if o.Clients, err = net.Listen("tcp", o.front.listen); err != nil {
		return err
	}
	if o.Scaler, err = net.Listen("tcp", o.scalerListen); err != nil {
		return err
	}
	if o.Peers, err = net.Listen("tcp", o.peerListen); err != nil {
		return err
	}
	accessLog, flush := o.front.start()
	defer flush()
	o.AccessLog = accessLog
	return server.Run(ctx, o.Config)
}

func (o *options) fixedCluster() (server.Cluster, error) {
	var endpoints []kube.Endpoint
	for _, address := range o.backends {
		host, portText, splitErr := net.SplitHostPort(address)
		port, portErr := strconv.ParseUint(portText, 10, 16)
		if splitErr != nil || portErr != nil {
			return nil, fmt.Errorf("--backend must be HOST:PORT, got %q", address)
		}
		// With no kubelet, only our probe can tell that an engine is ready.
		endpoints = append(endpoints, kube.Endpoint{Name: address, Host: host, Port: int(port), Serving: o.HealthPath == ""})
	}
	o.BackendService = "fixed"
	return server.Fixed{o.BackendService: endpoints}, nil
}
