package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/reports/gate"
)

func newGateCommand() *cobra.Command {
	var policyPath string
	var images []string
	var format formatFlags
	cmd := &cobra.Command{
		Use:   "gate --policy FILE DIR...",
		Short: "Decide from signed reports whether a candidate may ship",
		Long: "Decide from signed reports whether a candidate may ship. Prints one row per requirement, and exits 0 only\n" +
			"if all are met. If GITHUB_STEP_SUMMARY is set, the table is added to that file too.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if policyPath == "" {
				return errors.New("--policy is required: a YAML file with the trusted keys and the required devices")
			}
			policy, err := gate.LoadPolicy(policyPath)
			if err != nil {
				return err
			}
			policy.Images = append(policy.Images, images...)
			decision, err := gate.Check(policy, dirs, time.Now())
			if err != nil {
				return err
			}
			if err := format.write(cmd.OutOrStdout(), decision); err != nil {
				return err
			}
			// The summary is a courtesy: failing to write it must not change the exit code.
			if err := appendStepSummary(decision); err != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "assay: cannot write the step summary:", err)
			}
			if !decision.Allowed {
				return failed(errors.New(decision.Verdict()))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&policyPath, "policy", "", "the YAML policy `file`")
	cmd.Flags().StringArrayVar(&images, "image", nil, "`digest` or reference of a further image that must have run; may be repeated")
	format.register(cmd)
	return cmd
}

func appendStepSummary(decision *gate.Decision) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(decision.WriteMarkdown(file), file.Close())
}
