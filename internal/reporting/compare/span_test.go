package compare

import (
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

func TestMatrixTellsDevicesThatWereShownFromThoseAskedFor(t *testing.T) {
	key, failed := sample.Key(t), sample.Spanning()
	failed.Baseline = append(failed.Baseline, reports.Known("service", "devices per replica", "4", "a test"))
	failed.Record(reports.Check{ID: reports.CheckRuntimeOnDevice, Status: reports.StatusFailed})
	var dirs []string
	for _, r := range []*reports.Report{sample.Hardware(), sample.Spanning(), failed} {
		dirs = append(dirs, sample.Folder(t, r, key))
	}
	matrix, err := NewMatrix(dirs, key.Public())
	sample.Must(t, err)
	var markdown strings.Builder
	sample.Must(t, matrix.WriteMarkdown(&markdown))
	wantRows(t, markdown.String(), "| unknown | 1 |", "| unknown | 2 |", "| unknown | 4 (not shown) |")
}
