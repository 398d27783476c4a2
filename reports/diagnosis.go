package reports

import (
	"regexp"
	"slices"
	"time"

	"github.com/assay-project/assay/reports/internal/cause"
)

// Diagnosis tells a reader where to start with a check that failed or could not observe. Every view shows the same
// ones. It is advice that follows from the report, and is not stored in report.json.
type Diagnosis struct {
	// Check's Message is what was seen.
	Check
	// Cause is the likely one. It is empty for a vendor's own check.
	Cause string
	// Logs, Manifests and Other are paths from the report folder. Each is in [Report.Files].
	Logs, Manifests, Other []string
	// Blocked lists the checks that did not run because of this one. They have no diagnosis of their own.
	Blocked []CheckID
}

// mostWithFiles is more than there are built-in checks. It bounds the searches through a report's files.
const mostWithFiles = 64

// blockedMessage is that of a check which needed something that another check could not set up.
var blockedMessage = regexp.MustCompile(`not run, because .*; see (\S+)$`)

// Diagnoses explains what went wrong in the checks, in the order in which to fix it: core checks first, and
// each kind in the order in which they ended, where the report says that.
func (r *Report) Diagnoses() []Diagnosis {
	wrong := slices.DeleteFunc(slices.Clone(r.Checks), func(c Check) bool { return !c.WentWrong() })
	if !slices.ContainsFunc(wrong, func(c Check) bool { return c.Started.IsZero() }) {
		slices.SortStableFunc(wrong, func(a, b Check) int { return a.ended().Compare(b.ended()) })
	}
	isRoot := map[CheckID]bool{}
	for _, check := range wrong {
		isRoot[check.ID] = check.blockedBy() == ""
	}
	var core, others []Diagnosis
	blocked := map[CheckID][]CheckID{}
	for _, check := range wrong {
		switch by := check.blockedBy(); {
		case isRoot[by]:
			blocked[by] = append(blocked[by], check.ID)
		case r.rules().isCore(check.ID):
			core = append(core, Diagnosis{Check: check})
		default:
			others = append(others, Diagnosis{Check: check})
		}
	}
	var files []cause.File
	for _, file := range r.Files {
		files = append(files, cause.File{Path: file.Path, Empty: file.Size == 0})
	}
	all := append(core, others...)
	for i := range all {
		d := &all[i]
		trouble := cause.Trouble{
			Check: string(d.ID), Message: d.Message, Cited: d.Evidence,
			Unobserved: d.Status == StatusError, Custom: d.ID.Custom(), OnFiles: r.Stack().FromFiles(),
		}
		d.Cause, d.Blocked = trouble.Cause(), blocked[d.ID]
		if i < mostWithFiles {
			found := trouble.Evidence(files)
			d.Logs, d.Manifests, d.Other = found.Logs, found.Manifests, found.Other
		}
	}
	return all
}

func (c Check) ended() time.Time {
	return c.Started.Add(time.Duration(float64(c.Duration) * float64(time.Second)))
}

// blockedBy is empty for a check that ran.
func (c Check) blockedBy() CheckID {
	match := blockedMessage.FindStringSubmatch(c.Message)
	if c.Status != StatusError || match == nil {
		return ""
	}
	return CheckID(match[1])
}
