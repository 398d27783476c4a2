package conformance

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/assay-project/assay/conformance/internal/doctor"
)

// Doctor prints what would keep a run with these options from working, and how to mend it. It changes
// nothing. Every run does the same first. An error means that it could not look.
func Doctor(ctx context.Context, options Options, output io.Writer) (healthy bool, err error) {
	s, err := options.understand()
	if err != nil {
		return false, err
	}
	findings := diagnose(ctx, s)
	table := tablewriter.NewTable(output, tablewriter.WithRowAutoWrap(tw.WrapNormal), tablewriter.WithRowMaxWidth(90))
	table.Header("Subject", "Verdict", "Detail")
	for _, f := range findings {
		if err := table.Append(f.Subject, string(f.Verdict), printable(f.Detail)); err != nil {
			return false, err
		}
	}
	return doctor.Problems(findings) == nil, errors.Join(table.Render(), ctx.Err())
}

func diagnose(ctx context.Context, s settings) []doctor.Finding {
	one := func(subject string, verdict doctor.Verdict, detail string) []doctor.Finding {
		return []doctor.Finding{{Subject: subject, Verdict: verdict, Detail: detail}}
	}
	st, err := survey(ctx, s, io.Discard)
	switch {
	case err != nil:
		return one("set-up", doctor.Problem, err.Error())
	case !s.needsCluster():
		return one("set-up", doctor.OK, "this run needs no cluster")
	case s.usesLab() && st.labConfig().SetUpTime(ctx) > 0:
		return one("lab", doctor.Warning, fmt.Sprintf("this host can run the lab; its first start installs and builds for about %s", st.labConfig().SetUpTime(ctx)))
	case s.usesLab():
		return one("lab", doctor.OK, "this host can run the lab; to examine a cluster, name it with -kubeconfig or -context")
	}
	p, err := st.plan(ctx)
	if err != nil {
		return one("set-up", doctor.Problem, err.Error())
	}
	findings := one("profile", doctor.OK, st.declared.Name)
	if p.install {
		findings = append(findings, one("operator", doctor.OK, "there is none; the run will install Assay's, and remove it afterwards")...)
	} else if st.needsOperator() {
		findings = append(findings, one("operator", doctor.OK, st.operator().Name+" is ready")...)
	}
	return append(findings, st.examine(ctx, p)...)
}
