package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance/internal/release/publish"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

// verification is the output of `assay verify --json`. Only Authentic, Passed and Problems are set for a folder that
// is not authentic.
type verification struct {
	Notice    string          `json:"notice,omitempty"`
	Authentic bool            `json:"authentic"`
	Passed    bool            `json:"passed"`
	Outcome   reports.Outcome `json:"outcome,omitempty"`
	// Summary is the outcome with its cause, such as the checks that failed.
	Summary string `json:"summary,omitempty"`
	// Problems say why the folder is not authentic, or why its run did not pass.
	Problems       []string       `json:"problems,omitempty"`
	Signer         string         `json:"signer,omitempty"`
	Device         string         `json:"device,omitempty"`
	Stack          reports.Stack  `json:"stack,omitzero"`
	RequestedLevel reports.Level  `json:"requestedLevel,omitempty"`
	Simulated      *bool          `json:"simulated,omitempty"`
	Claim          *reports.Claim `json:"claim,omitempty"`

	report *reports.Verified
}

func newVerifyCommand() *cobra.Command {
	var keys keyFlag
	var format formatFlags
	cmd := &cobra.Command{
		Use:   "verify REPORT --key PUB",
		Short: "Check a report's signature and files, and compute its claim again",
		Long: "Check a report's signature and files, and compute its claim again. A folder or an archive needs no\n" +
			"network. The claim is the level that the run earned, and whether it ran on hardware.\n\n" +
			"The command exits 0 only if the report is authentic and its run passed.",
		Args: cobra.ExactArgs(1),
	}
	keys.register(cmd)
	format.registerJSON(cmd)
	return readsReports(cmd, func(o *opener, args []string) error {
		trusted, err := keys.load()
		if err != nil {
			return err
		}
		source, err := o.one(args[0], trusted)
		if err != nil {
			return err
		}
		result, err := verifySource(source, trusted)
		if err != nil {
			return err
		}
		if err := format.write(cmd.OutOrStdout(), result); err != nil {
			return err
		}
		switch {
		case !result.Authentic:
			return failed(errors.New("the report is not authentic"))
		case result.Outcome == reports.OutcomePartial:
			return failed(errors.New("the report is authentic, but its run is PARTIAL: some core checks were left out"))
		case !result.Passed:
			return failed(errors.New("the report is authentic, but its run failed"))
		}
		return nil
	})
}

func verifySource(source publish.Source, keys []*reports.PublicKey) (*verification, error) {
	var report *reports.Verified
	err := source.Damage
	if err == nil {
		report, err = reports.Verify(source.Dir, keys...)
	}
	refused, notAuthentic := errors.AsType[*reports.NotAuthenticError](err)
	if notAuthentic {
		return &verification{Problems: refused.Problems}, nil
	}
	if err != nil {
		return nil, err
	}
	return &verification{
		Notice: report.Warning(), Authentic: true, Passed: report.Passed(), Problems: report.Shortfalls(),
		Outcome: report.Outcome(), Summary: report.OutcomeText(),
		Signer: report.Signer.Fingerprint(), Device: report.Device, RequestedLevel: report.RequestedLevel,
		Stack: report.Stack(), Simulated: &report.Observations.Simulated, Claim: &report.Claim, report: report,
	}, nil
}

func (v *verification) WriteText(w io.Writer) error {
	if !v.Authentic {
		text := "NOT AUTHENTIC\n"
		for _, problem := range v.Problems {
			text += "  - " + problem + "\n"
		}
		_, err := io.WriteString(w, text)
		return err
	}
	if err := view.WriteSummary(w, v.report.Report, ""); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w,
		"AUTHENTIC: the signature and %d files hold, and the claim follows from the results\nSigned by: %s\n",
		len(v.report.Files), v.Signer)
	return err
}
