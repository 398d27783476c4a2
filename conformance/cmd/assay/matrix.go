package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/reports/compare"
)

func newMatrixCommand() *cobra.Command {
	var keys keyFlag
	var format formatFlags
	cmd := &cobra.Command{
		Use:   "matrix --key PUB DIR...",
		Short: "Print the device support table, from verified reports only",
		Long: "Print the device support table, one row per verified report. A folder that is not authentic, or whose run had\n" +
			"faults injected, is listed apart and makes the exit code 1.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			trusted, err := keys.load()
			if err != nil {
				return err
			}
			matrix, err := compare.NewMatrix(dirs, trusted...)
			if err != nil {
				return err
			}
			if err := format.write(cmd.OutOrStdout(), matrix); err != nil {
				return err
			}
			if n := len(matrix.LeftOut); n > 0 {
				return failed(fmt.Errorf("%d of %d reports left out", n, len(dirs)))
			}
			return nil
		},
	}
	keys.register(cmd)
	format.register(cmd)
	return cmd
}
