package compare

import (
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/assay-project/assay/internal/reporting/folder"
	"github.com/assay-project/assay/internal/reporting/stackitem"
)

// profileFiles hold, in the evidence, the values of a profile's folder.
var profileFiles = []string{folder.ProfileFile, "evidence/rendered/runtime.yaml", "evidence/rendered/service.yaml"}

// withheld matches the placeholder of a value that a report holds back. Each report has other digits for one value.
var withheld = regexp.MustCompile(`REDACTED-\w{8}`)

// ExplainProfile lists the values behind a changed digest of the profile, from the folders of the two reports.
func (d *Diff) ExplainProfile(beforeDir, afterDir string) {
	if !slices.ContainsFunc(d.Stack, func(c Change) bool { return c.Item == string(stackitem.ProfileDigest) }) {
		return
	}
	for _, file := range profileFiles {
		before, after := valuesIn(beforeDir, file), valuesIn(afterDir, file)
		if before.names != nil && after.names != nil {
			d.Profile = append(d.Profile, changes(before, after)...)
		}
	}
	if len(d.Profile) == 0 {
		d.Notes = append(d.Notes, "The profile changed in a value that is withheld, or that a report's evidence lacks.")
	}
}

func valuesIn(dir, file string) (s items[string]) {
	values := folder.Values(dir, file)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		s.add(path.Base(file)+": "+key, withheld.ReplaceAllString(values[key], "REDACTED"))
	}
	return s
}
