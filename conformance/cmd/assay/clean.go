package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/run/tenancy"
)

func newCleanCommand() *cobra.Command {
	var kubeconfig, context string
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Remove what earlier runs left on a cluster",
		Long: "Remove the namespaces and other objects that a run left behind because it was killed or had --keep.\n" +
			"Runs that are still active are left alone.",
		Example: "  assay clean --context my-cluster",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if kubeconfig+context == "" {
				return errors.New("name the cluster with --kubeconfig or --context; the embedded lab leaves nothing to clean")
			}
			cluster, err := kube.ConnectNamed(kubeconfig, context)
			if err != nil {
				return err
			}
			say := func(line string) { fmt.Fprintln(cmd.OutOrStdout(), line) }
			if err := tenancy.Clean(cmd.Context(), cluster, say); err != nil {
				return err
			}
			say("Nothing is left from runs that have ended.")
			return nil
		},
	}
	cmd.Flags().StringVar(&kubeconfig, "kubeconfig", "", "kubeconfig file of the cluster")
	cmd.Flags().StringVar(&context, "context", "", "kube-context of the cluster")
	return cmd
}
