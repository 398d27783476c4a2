package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance/internal/release/publish"
	"github.com/assay-project/assay/internal/reporting/input"
	"github.com/assay-project/assay/internal/reporting/matrix"
)

func newMatrixCommand() *cobra.Command {
	var keys keyFlag
	var format formatFlags
	var options matrix.Options
	var site string
	cmd := &cobra.Command{
		Use:   "matrix --key PUB REPORT...",
		Short: "Show which devices are supported, from verified reports only",
		Long: "Print one row for each device, engine and stack, with its latest run and a count of its failures.\n" +
			"A report that is not authentic, or whose run had faults injected, is listed apart and makes the\n" +
			"exit code 1.",
		Example: "  assay matrix --key assay.pub --html site reports/*/",
		Args:    cobra.MinimumNArgs(1),
	}
	keys.register(cmd)
	format.register(cmd)
	cmd.Flags().StringVar(&site, "html", "", "also write a static site into this new or empty `folder`")
	cmd.Flags().BoolVar(&options.Simulated, "simulated", false, "give rows to simulated runs too")
	return readsReports(cmd, func(o *opener, args []string) (err error) {
		if site == "" && cmd.Flags().Changed("html") {
			return errors.New("--html is empty: expected the folder to write the site into")
		}
		if options.Keys, err = keys.load(); err != nil {
			return err
		}
		table, err := matrixOf(o, args, options)
		if err != nil {
			return err
		}
		if site != "" {
			if err := table.WriteSite(cmd.Context(), input.FromHome(site), publish.PackQuickly); err != nil {
				return err
			}
			cmd.PrintErrf("assay: wrote %q\n", filepath.Join(site, matrix.IndexFile))
		}
		if err := format.write(cmd.OutOrStdout(), table); err != nil {
			return err
		}
		if leftOut := len(table.LeftOut); leftOut > 0 {
			return failed(fmt.Errorf("%d of %d reports left out", leftOut, leftOut+len(table.Runs)))
		}
		return nil
	})
}

func matrixOf(o *opener, names []string, options matrix.Options) (*matrix.Matrix, error) {
	all, err := o.all(names, options.Keys)
	if err != nil {
		return nil, err
	}
	if len(all.bare) > 0 {
		return nil, noneAttached(all.bare[0])
	}
	var sources []matrix.Source
	for _, source := range all.sources {
		sources = append(sources, matrix.Source(source))
	}
	return matrix.New(sources, options)
}
