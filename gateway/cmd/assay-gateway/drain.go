package main

import (
	"fmt"
	"net"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/gateway/internal/drain"
	"github.com/assay-project/assay/internal/launch/wire"
)

func newDrainCommand() *cobra.Command {
	var (
		address string
		timeout time.Duration
	)
	command := &cobra.Command{
		Use:   "drain",
		Short: "Answer the engine's preStop hook once no gateway has a request on this pod",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if timeout < 0 {
				return fmt.Errorf("--timeout must not be negative, got %s", timeout)
			}
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return err
			}
			return drain.Serve(command.Context(), listener, timeout)
		},
	}
	command.Flags().StringVar(&address, "listen", anyHost(wire.DrainPort), "address for the hook and for gateways")
	command.Flags().DurationVar(&timeout, "timeout", 2*time.Minute, "bound on a drain")
	return command
}

func anyHost(port int) string { return fmt.Sprintf(":%d", port) }
