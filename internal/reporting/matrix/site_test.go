package matrix

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/assay-project/assay/internal/reporting/folder"
	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

// packNothing stands in for the real archives, which the command's test verifies.
func packNothing(string, string) error { return nil }

func siteOf(t *testing.T, m *Matrix) string {
	dir := t.TempDir()
	sample.Must(t, m.WriteSite(t.Context(), dir, packNothing))
	return dir
}

func TestTheSiteShowsEveryFailure(t *testing.T) {
	site := siteOf(t, matrixOf(t, made(fails(reports.CheckScaleDrain)), made(),
		made(onFiles("keda-http"), fails(reports.CheckScaleAdmission), fails("acme.ecc")), made(neverStarted)))
	wantInOrder(t, sample.Read(t, site, IndexFile),
		`"status passed">scale-to-zero-verified`, `Other runs (1): <b class="problem">1 other run failed`,
		"FAILED: scale.drain failed", "assay verify 2026-01-16-", "made with cache/pvc.",
		`"status failed">integrated`, "FAILED: scale.admission failed", "Runs that never started (1)")
	wantInOrder(t, sample.Read(t, site, "stacks.html"), "<b>assay v1.2.0", "<b>keda-http 0.15.0",
		"drains its streams", `>passed</span><small class="problem">1 other run failed`, ">passed<",
		"limits admission", ">passed<", ">failed<", "reports a failed start", "acme.ecc", ">not-run<", ">failed<")
}

func TestUsersTextStaysTextOnTheSite(t *testing.T) {
	key, r := sample.Key(t), sample.WithHostileText()
	r.Run.InjectedFaults = nil
	engine(sample.Hostile)(r)
	item("driver", "version", sample.Hostile)(r)
	dir := filepath.Join(t.TempDir(), "<img> local")
	sample.Write(t, filepath.Join(dir, folder.ProfileFile), `title: "<script>\e ACME"`)
	sample.Must(t, view.Finish(dir, r, key))
	stranger := Source{Name: dir, Dir: sample.Folder(t, made(), sample.Key(t))}
	m, err := New([]Source{{Name: dir, Dir: dir}, stranger},
		Options{Keys: []*reports.PublicKey{key.Public()}, Simulated: true})
	sample.Must(t, err)
	site := siteOf(t, m)
	for _, name := range []string{IndexFile, "stacks.html"} {
		page := sample.Read(t, site, name)
		wantInOrder(t, page, "not authentic or with injected faults: 1", `&lt;script&gt;\x1b ACME`)
		for _, unwanted := range []string{"<script", "<img", "\x1b", "\x00", "\u202e", " local"} {
			if strings.Contains(page, unwanted) || !utf8.ValidString(page) {
				t.Errorf("%s has %q, or is not UTF-8", name, unwanted)
			}
		}
	}
	copies, err := os.ReadDir(filepath.Join(site, reportsDir))
	sample.Must(t, err)
	if len(copies) != 1 || strings.Trim(copies[0].Name(), "0123456789abcdef-") != "" {
		t.Errorf("want one folder, named by a date and a digest: %v", copies)
	}
}
