package reports_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

// repeated joins as many copies of entry as fill size bytes.
func repeated(entry string, size int) string {
	return strings.Repeat(entry+",", size/(len(entry)+1)) + entry
}

// floods are the fields of reports that are small as files, and would be huge in memory. Each has its refusal.
func floods(size int) map[string]struct{ fields, reason string } {
	list := func(entry string) string { return "[" + repeated(entry, size) + "]" }
	full := "[" + repeated("{}", 3*9000) + "]"
	return map[string]struct{ fields, reason string }{
		"checks":   {`"checks":` + list("{}"), `"checks" has more than the limit of 10000`},
		"capitals": {`"IMAGES":` + list("{}"), `"IMAGES" has more than the limit of 10000`},
		"strings":  {`"untested":` + list(`""`), `"untested" has more than the limit of 10000`},
		"readings": {`"observations":{"deviceReadings":` + list("{}") + "}", "limit of 200000"},
		"samples":  {`"measurements":[{"samples":` + list("0") + "}]", "limit of 200000"},
		"nested":   {`"images":` + list(`{"notes":`+full+"}"), "entries in all"},
		"repeated": {repeated(`"baseline":`+full, size), "entries in all"},
		"fields":   {repeated(`"a":0`, size), "1000000 values"},
		"string":   {`"device":"` + strings.Repeat(`\"`, size/2) + `"`, "larger than the limit of 1024 KiB"},
		"number":   {`"a":` + strings.Repeat("1", size), "larger than the limit of 1024 KiB"},
		"deep":     {`"a":` + strings.Repeat("[", 20) + strings.Repeat("]", 20), "nested deeper"},
	}
}

func folderWith(t testing.TB, fields string) string {
	dir := t.TempDir()
	sample.Write(t, filepath.Join(dir, reports.ReportFile), `{"schemaVersion":2,`+fields+"}")
	return dir
}

func TestAFloodOfEntriesIsRefusedWhereverItIs(t *testing.T) {
	for _, flood := range floods(6 << 20) {
		_, err := reports.ReadUnverified(folderWith(t, flood.fields))
		sample.WantError(t, err, flood.reason)
	}
}

func TestARefusalDoesNotQuoteAHugeField(t *testing.T) {
	_, err := reports.ReadUnverified(folderWith(t, fmt.Sprintf("%q:0", strings.Repeat("x", 1<<19))))
	if err == nil || len(err.Error()) > 1000 {
		t.Errorf("got %.1200v", err)
	}
}

func TestTheLimitsAdmitTheTimelineOfALongRun(t *testing.T) {
	key, r := sample.Key(t), sample.Hardware()
	for i := range 20_000 {
		at := sample.Started.Add(time.Duration(100+i) * time.Second)
		r.Observations.Timeline = append(r.Observations.Timeline, reports.Sample{Time: at})
	}
	_, err := reports.Verify(sample.Folder(t, r, key), key.Public())
	sample.Must(t, err)
}

func TestFinishDoesNotSignWhatAVerifierWouldRefuse(t *testing.T) {
	dir, r := t.TempDir(), sample.Hardware()
	r.Observations.Lifecycle = make([]int, 10_001)
	sample.WantError(t, view.Finish(dir, r, sample.Key(t)), "stays unsigned")
	wantIn(t, sample.Read(t, dir, reports.ReportFile), `"lifecycle"`)
}

// BenchmarkRefusingAFlood reads files of 15 MB. Its baseline is a file of that size that holds only spaces.
func BenchmarkRefusingAFlood(b *testing.B) {
	const size = 15_000_000
	refuse := func(name, fields string) {
		dir := folderWith(b, fields)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := reports.ReadUnverified(dir); err == nil {
					b.Fatal("the report was accepted")
				}
			}
		})
	}
	refuse("baseline", strings.Repeat(" ", size))
	all := floods(size)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		refuse(name, all[name].fields)
	}
}
