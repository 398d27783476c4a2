package compare

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

func TestDiffSaysWhetherTheStacksDiffer(t *testing.T) {
	released, err := reports.ReadUnverified(version1Hardware)
	sample.Must(t, err)
	kserve, edited := sample.OnFiles(sample.Hardware(), "kserve"), sample.OnFiles(sample.Hardware(), "KServe")
	edited.Run.Stack.Digest = sample.Digest("e")
	impostor := sample.OnFiles(sample.Hardware(), "assay")
	for want, pair := range map[string][2]*reports.Report{
		"Both ran with kserve 0.15.0 (files ffffffff).":                {kserve, kserve},
		"The stack went from assay to assay v1.2.0.":                   {released, sample.Hardware()},
		"(files ffffffff) to KServe 0.15.0 (files eeeeeeee).":          {kserve, edited},
		"DIFFERENT STACKS: assay v1.2.0 before, and kserve 0.15.0":     {sample.Hardware(), kserve},
		"DIFFERENT STACKS: assay before, and assay 0.15.0 (files ffff": {released, impostor},
		"DIFFERENT STACKS: no stack before":                            {sample.Endpoint(), kserve},
	} {
		var out strings.Builder
		sample.Must(t, NewDiff(pair[0], pair[1]).WriteText(&out))
		wantRows(t, out.String(), want)
	}
	changes := NewDiff(kserve, edited).Stack
	if !slices.Contains(changes, Change{"stack digest", sample.Digest("f"), sample.Digest("e")}) {
		t.Errorf("the digests are missing from %+v", changes)
	}
}
