package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/internal/reporting/gate"
)

func newGateCommand() *cobra.Command {
	var policyPath string
	var inputs gateInputs
	var format formatFlags
	cmd := &cobra.Command{
		Use:   "gate --policy FILE [--image IMAGE] [--baseline REPORT] [REPORT...]",
		Short: "Decide from signed reports whether a candidate may ship",
		Long: "Decide whether a candidate, the images that you want to release, may ship. The policy file lists\n" +
			"the keys that you trust and what the reports must show. If you name no report, the gate fetches those\n" +
			"that are attached to each --image.\n\n" +
			"From the runtime level up, a device needs a run that passed with load seen on real hardware, unless the\n" +
			"policy says otherwise. A check that failed in any run of the candidate refuses it. A policy is about\n" +
			"one serving stack, and a run on another counts neither way.\n\n" +
			"It prints one row for each requirement and each report, and exits 0 only if all requirements are met.\n" +
			"If GITHUB_STEP_SUMMARY is set, the tables are added to that file too.",
		Example: "  assay gate --policy policy.yaml --image registry.example/acme/operator@sha256:...",
	}
	cmd.Flags().StringVar(&policyPath, "policy", "", "the YAML policy `file`")
	cmd.Flags().StringArrayVar(&inputs.images, "image", nil,
		"`digest` or reference of an image that must have run, besides the policy's; may be repeated")
	cmd.Flags().StringArrayVar(&inputs.baselines, "baseline", nil,
		"`report` of an earlier run, against which the policy's maxRegression is measured; may be repeated")
	format.register(cmd)
	return readsReports(cmd, func(o *opener, args []string) error {
		if policyPath == "" {
			return errors.New("--policy is required: a YAML file with the trusted keys and the required devices")
		}
		policy, err := gate.LoadPolicy(policyPath)
		if err != nil {
			return err
		}
		inputs.reports = args
		decision, err := inputs.decide(o, policy)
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
		switch {
		case decision.Allowed:
			return nil
		case format.json || format.markdown:
			return failed(errors.New(decision.Verdict()))
		}
		return failed(errPrinted)
	})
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
