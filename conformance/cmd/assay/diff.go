package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/compare"
)

func newDiffCommand() *cobra.Command {
	var keys keyFlag
	var format formatFlags
	cmd := &cobra.Command{
		Use:   "diff BEFORE AFTER",
		Short: "Show what changed in stack, results and timings between two reports",
		Long:  "Show what changed in stack, results and timings between two report folders. With --key, both are verified first.",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			before, err := readForDiff(dirs[0], keys)
			if err != nil {
				return err
			}
			after, err := readForDiff(dirs[1], keys)
			if err != nil {
				return err
			}
			diff := compare.NewDiff(before, after)
			if len(keys) == 0 {
				diff.Notes = append(diff.Notes, "Neither report was verified; give --key to verify both.")
			}
			return format.write(cmd.OutOrStdout(), diff)
		},
	}
	keys.register(cmd)
	format.register(cmd)
	return cmd
}

func readForDiff(dir string, keys keyFlag) (*reports.Report, error) {
	if len(keys) == 0 {
		return reports.ReadUnverified(dir)
	}
	trusted, err := keys.load()
	if err != nil {
		return nil, err
	}
	verified, err := reports.Verify(dir, trusted...)
	if errors.As(err, new(*reports.NotAuthenticError)) {
		return nil, failed(fmt.Errorf("%s is %w", dir, err))
	} else if err != nil {
		return nil, err
	}
	return verified.Report, nil
}
