package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/internal/reporting/compare"
	"github.com/assay-project/assay/reports"
)

func newMatrixCommand() *cobra.Command {
	var keys keyFlag
	var format formatFlags
	cmd := &cobra.Command{
		Use:   "matrix --key PUB REPORT...",
		Short: "Print the device support table, from verified reports only",
		Long: "Print the device support table, one row per verified report, by device and stack. A folder that\n" +
			"is not authentic, or whose run had faults injected, is listed apart and makes the exit code 1.",
		Args: cobra.MinimumNArgs(1),
	}
	keys.register(cmd)
	format.register(cmd)
	return readsReports(cmd, func(o *opener, args []string) error {
		trusted, err := keys.load()
		if err != nil {
			return err
		}
		matrix, err := matrixOf(o, args, trusted)
		if err != nil {
			return err
		}
		if err := format.write(cmd.OutOrStdout(), matrix); err != nil {
			return err
		}
		leftOut := len(matrix.LeftOut)
		if leftOut > 0 {
			return failed(fmt.Errorf("%d of %d reports left out", leftOut, leftOut+len(matrix.Rows)))
		}
		return nil
	})
}

func matrixOf(o *opener, names []string, trusted []*reports.PublicKey) (*compare.Matrix, error) {
	all, err := o.all(names, trusted)
	if err != nil {
		return nil, err
	}
	if len(all.bare) > 0 {
		return nil, noneAttached(all.bare[0])
	}
	var dirs []string
	var damaged []compare.LeftOut
	for _, source := range all.sources {
		if source.Damage != nil {
			damaged = append(damaged, compare.LeftOut{Report: source.Name, Reason: source.Damage.Error()})
		} else {
			dirs = append(dirs, source.Dir)
		}
	}
	matrix, err := compare.NewMatrix(dirs, trusted...)
	if err != nil {
		return nil, err
	}
	for i, row := range matrix.Rows {
		matrix.Rows[i].Report = o.Named(row.Report)
	}
	for i, row := range matrix.LeftOut {
		matrix.LeftOut[i].Report = o.Named(row.Report)
	}
	matrix.LeftOut = append(matrix.LeftOut, damaged...)
	return matrix, nil
}
