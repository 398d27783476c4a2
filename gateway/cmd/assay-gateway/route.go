package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-project/assay/gateway/internal/router"
	"github.com/assay-project/assay/internal/launch/wire"
)

// routeOptions are the flags of route.
type routeOptions struct {
	router.Config
	front       frontOptions
	adminListen string
	routes      []string
}

func newRouteCommand() *cobra.Command {
	var o routeOptions
	command := &cobra.Command{
		Use:   "route",
		Short: "Serve many models at one address, by passing each request to its model's gateway",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return o.route(command.Context()) },
	}
	o.bind(command.Flags())
	return command
}

func (o *routeOptions) bind(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&o.Name, "router", "", "ModelRouter whose status has the routes")
	flags.StringArrayVar(&o.routes, "route", nil, "MODEL=HOST:PORT of a gateway, in place of --router; may be repeated")
	flags.StringVar(&o.TLSDir, "tls-dir", "", "folder with tls.crt and tls.key, which turns on TLS and HTTP/2")
	flags.DurationVar(&o.ConnectTimeout, "connect-timeout", wire.Handover,
		"how long to try a gateway that cannot be reached")
	flags.DurationVar(&o.DrainTimeout, "drain-timeout", time.Hour, "how long requests may go on at shutdown")
	o.front.bind(flags, 4096)
	flags.StringVar(&o.adminListen, "admin-listen", anyHost(wire.AdminPort), "address for probes and metrics")
}

// complete checks the flags, naming every fault, and derives the rest of the configuration.
func (o *routeOptions) complete() error {
	found := o.front.complete()
	o.Config.Config, o.Settle = o.front.limits, o.front.settle
	found.require((o.Name == "") != (len(o.routes) == 0), "give either --router or --route")
	found.require(o.ConnectTimeout >= 0, "--connect-timeout must not be negative, got %s", o.ConnectTimeout)
	found.require(o.DrainTimeout >= 0, "--drain-timeout must not be negative, got %s", o.DrainTimeout)

	var fixed router.Fixed
	given := map[string]bool{}
	for _, route := range o.routes {
		model, address, _ := strings.Cut(route, "=")
		_, _, err := net.SplitHostPort(address)
		found.require(model != "" && err == nil, "--route must be MODEL=HOST:PORT, got %q", route)
		found.require(!given[model], "--route names the model %q twice", model)
		given[model] = true
		// With no operator to say which gateways ask for a key, all are taken to.
		fixed = append(fixed, wire.Route{Name: model, Service: address, Address: address, KeyRequired: true})
	}
	o.Cluster = fixed
	return errors.Join(found...)
}

func (o *routeOptions) route(ctx context.Context) (err error) {
	if err := o.complete(); err != nil {
		return err
	}
	if o.Name != "" {
		o.Cluster, o.PodName, err = ownCluster()
	}
	if errors.Is(err, errNotInPod) {
		return fmt.Errorf("--router %w; elsewhere use --route MODEL=HOST:PORT", err)
	} else if err != nil {
		return err
	}
	if o.Clients, err = net.Listen("tcp", o.front.listen); err != nil {
		return err
	}
	if o.Admin, err = net.Listen("tcp", o.adminListen); err != nil {
		return err
	}
	accessLog, flush := o.front.start()
	defer flush()
	o.AccessLog = accessLog
	return router.Run(ctx, o.Config)
}
