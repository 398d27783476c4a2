package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

// plainTools does for each report what the site needs: it hashes the files, copies them and packs them.
const plainTools = `set -e; out=$1; shift
for dir; do
  find "$dir" -type f -exec sha256sum {} + >/dev/null
  cp -r "$dir" "$out"
  tar -czf "$out/${dir##*/}.tar.gz" -C "$dir" .
done`

// BenchmarkMatrixSite publishes 1,000 reports, each with the evidence of a lab's run: 95 files and half a megabyte.
// The targets are 30 s and 200 MiB. The baseline is sha256sum, cp and tar on the same reports, one after another.
func BenchmarkMatrixSite(b *testing.B) {
	assay := filepath.Join(b.TempDir(), "assay")
	new(cost).run(b, "go", "build", "-o", assay, ".")
	key, parent := sample.Key(b), b.TempDir()
	evidence := os.DirFS(filepath.Join(released, "report", reports.EvidenceDir))
	var dirs []string
	for i := range 1000 {
		r := sample.OnFiles(sample.Measured(), fmt.Sprint("stack-", i%3))
		r.Device, r.Run.Ended = fmt.Sprint("device-", i%20), r.Run.Ended.Add(time.Duration(i)*time.Hour)
		dir := filepath.Join(parent, fmt.Sprint(i))
		orFatal(b, os.CopyFS(filepath.Join(dir, reports.EvidenceDir), evidence))
		orFatal(b, view.Finish(dir, r, key))
		dirs = append(dirs, dir)
	}

	var site, baseline cost
	for b.Loop() {
		site.run(b, assay, append([]string{"matrix", "--key", key.PublicPath(), "--html", b.TempDir()}, dirs...)...)
		baseline.run(b, "sh", append([]string{"-c", plainTools, "sh", b.TempDir()}, dirs...)...)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(site.wall.Seconds()/float64(b.N), "site-s")
	b.ReportMetric(site.cpu.Seconds()/float64(b.N), "site-cpu-s")
	b.ReportMetric(baseline.wall.Seconds()/float64(b.N), "plain-tools-s")
	b.ReportMetric(float64(site.cpu)/float64(baseline.cpu), "cpu-ratio")
	b.ReportMetric(float64(site.peakKiB)/1024, "peak-MiB")
}
