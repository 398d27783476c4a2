package main

import (
	"github.com/spf13/cobra"

	"github.com/assay-project/assay/internal/reporting/compare"
	"github.com/assay-project/assay/reports"
)

func newDiffCommand() *cobra.Command {
	var keys keyFlag
	var format formatFlags
	cmd := &cobra.Command{
		Use:   "diff BEFORE AFTER",
		Short: "Show what changed in stack, results and figures between two reports",
		Long: "Show what changed in stack, profile, results, timings and measurements between two reports.\n" +
			"With --key, both are verified first.",
		Args: cobra.ExactArgs(2),
	}
	keys.register(cmd)
	format.register(cmd)
	return readsReports(cmd, func(o *opener, args []string) error {
		trusted, err := keys.loadIfGiven()
		if err != nil {
			return err
		}
		before, beforeDir, err := readForDiff(o, args[0], trusted)
		if err != nil {
			return err
		}
		after, afterDir, err := readForDiff(o, args[1], trusted)
		if err != nil {
			return err
		}
		diff := compare.NewDiff(before, after)
		diff.ExplainProfile(beforeDir, afterDir)
		if len(keys) == 0 {
			diff.Notes = append(diff.Notes, "Neither report was verified; give --key to verify both.")
		}
		return format.write(cmd.OutOrStdout(), diff)
	})
}

// readForDiff returns a report and its folder.
func readForDiff(o *opener, name string, trusted []*reports.PublicKey) (*reports.Report, string, error) {
	source, err := o.one(name, trusted)
	if err != nil {
		return nil, "", err
	}
	if source.Damage != nil {
		return nil, "", asVerdict(source, source.Damage)
	}
	report, err := compare.Read(source.Dir, trusted...)
	return report, source.Dir, asVerdict(source, err)
}
