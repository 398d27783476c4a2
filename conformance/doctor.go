package conformance

import (
	"context"
	"errors"
	"io"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/run/target"
)

// Doctor prints what would keep a run with these options from working, and how to fix it. It changes
// nothing. Every run does the same first. An error means that it could not look.
func Doctor(ctx context.Context, options Options, output io.Writer) (healthy bool, err error) {
	c, err := config.Parse(config.Options(options), nil)
	if err != nil {
		return false, err
	}
	findings := diagnose(ctx, c)
	table := tablewriter.NewTable(output, tablewriter.WithRowAutoWrap(tw.WrapNormal), tablewriter.WithRowMaxWidth(90))
	table.Header("Subject", "Verdict", "Detail")
	for _, f := range findings {
		if err := table.Append(f.Subject, string(f.Verdict), prose.Printable(f.Detail)); err != nil {
			return false, err
		}
	}
	return doctor.Problems(findings) == nil, errors.Join(table.Render(), ctx.Err())
}

func diagnose(ctx context.Context, c config.Config) []doctor.Finding {
	at, err := target.Choose(ctx, c)
	if err != nil {
		return []doctor.Finding{{Subject: "set-up", Verdict: doctor.Problem, Detail: err.Error()}}
	}
	return at.Diagnose(ctx)
}
