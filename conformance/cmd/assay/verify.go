package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/reports"
)

// verification is the output of `assay verify --json`. Only Authentic, Passed and Problems are set for a folder that
// is not authentic.
type verification struct {
	Notice    string `json:"notice,omitempty"`
	Authentic bool   `json:"authentic"`
	Passed    bool   `json:"passed"`
	// Problems say why the folder is not authentic, or why its run failed.
	Problems       []string       `json:"problems,omitempty"`
	Signer         string         `json:"signer,omitempty"`
	Device         string         `json:"device,omitempty"`
	RequestedLevel reports.Level  `json:"requestedLevel,omitempty"`
	Simulated      *bool          `json:"simulated,omitempty"`
	Claim          *reports.Claim `json:"claim,omitempty"`

	report *reports.Verified
}

func newVerifyCommand() *cobra.Command {
	var keys keyFlag
	var format formatFlags
	cmd := &cobra.Command{
		Use:   "verify DIR --key PUB",
		Short: "Check a report's signature and files, and compute its claim again",
		Long: "Check a report's signature and files, and compute its claim again. Needs no cluster or network.\n\n" +
			"Exits 0 only if the report is authentic and its run passed.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			trusted, err := keys.load()
			if err != nil {
				return err
			}
			result, err := verifyFolder(args[0], trusted)
			if err != nil {
				return err
			}
			if err := format.write(cmd.OutOrStdout(), result); err != nil {
				return err
			}
			switch {
			case !result.Authentic:
				return failed(errors.New("the report is not authentic"))
			case !result.Passed:
				return failed(errors.New("the report is authentic, but its run failed"))
			}
			return nil
		},
	}
	keys.register(cmd)
	format.registerJSON(cmd)
	return cmd
}

func verifyFolder(dir string, keys []*reports.PublicKey) (*verification, error) {
	report, err := reports.Verify(dir, keys...)
	if refused, ok := errors.AsType[*reports.NotAuthenticError](err); ok {
		return &verification{Problems: refused.Problems}, nil
	} else if err != nil {
		return nil, err
	}
	return &verification{
		Notice: report.Warning(), Authentic: true, Passed: report.Passed(), Problems: report.Shortfalls(),
		Signer: report.Signer.Fingerprint(), Device: report.Device, RequestedLevel: report.RequestedLevel,
		Simulated: &report.Observations.Simulated, Claim: &report.Claim, report: report,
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
	if err := reports.WriteSummary(w, v.report.Report); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "AUTHENTIC: the signature and %d files hold, and the claim follows from the results\nSigned by: %s\n",
		len(v.report.Files), v.Signer)
	return err
}
