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

func TestMatrixHasARowForEachStackOfADevice(t *testing.T) {
	key, unlimited := sample.Key(t), sample.OnFiles(sample.Hardware(), "keda-http")
	unlimited.Record(reports.Check{ID: reports.CheckScaleAdmission, Status: reports.StatusFailed})
	var dirs []string
	for _, r := range []*reports.Report{
		sample.OnFiles(sample.Hardware(), "x|<b>"), unlimited, sample.Simulated(), sample.Endpoint(),
	} {
		dirs = append(dirs, sample.Folder(t, r, key))
	}
	matrix, err := NewMatrix(dirs, key.Public())
	sample.Must(t, err)
	var markdown, terminal strings.Builder
	sample.Must(t, matrix.WriteMarkdown(&markdown))
	sample.Must(t, matrix.WriteText(&terminal))
	wantNarrow(t, terminal.String())
	rest := strings.Join(strings.Fields(markdown.String()), " ")
	for _, want := range []string{
		"| no stack | hardware | runtime-tested |",
		"| assay v1.2.0 | simulated | scale-to-zero-verified |",
		"| keda-http 0.15.0 (files ffffffff) | hardware | integrated (FAILED: scale.admission failed) |",
		`| x\|\<b\> 0.15.0 (files ffffffff) | hardware | scale-to-zero-verified |`,
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order in\n%s", want, &markdown)
		}
	}
}

func TestMatrixMarksADerivedProfile(t *testing.T) {
	key, derived := sample.Key(t), sample.Hardware()
	derived.Device = "nvidia-tesla-t4"
	origin := reports.Known("accelerator", "profile", "derived from nvidia-a10", "a comparison")
	others := slices.DeleteFunc(derived.Baseline, func(item reports.BaselineItem) bool { return item.Key() == origin.Key() })
	derived.Baseline = append(others, origin)
	matrix, err := NewMatrix([]string{sample.Folder(t, derived, key), sample.Folder(t, sample.Hardware(), key)}, key.Public())
	sample.Must(t, err)
	var markdown strings.Builder
	sample.Must(t, matrix.WriteMarkdown(&markdown))
	if text := markdown.String(); !strings.Contains(text, "nvidia-tesla-t4 (derived)") || strings.Count(text, "(derived)") != 1 {
		t.Errorf("got\n%s", text)
	}
}
