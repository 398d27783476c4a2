package reports_test

import (
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

func wantRefused(t *testing.T, dir string, key *reports.SigningKey, reason string) {
	t.Helper()
	_, err := reports.Verify(dir, key.Public())
	if !errors.As(err, new(*reports.NotAuthenticError)) || !strings.Contains(err.Error(), reason) {
		t.Fatalf("got %v, want a refusal with %q", err, reason)
	}
}

func TestVerifyReturnsWhatWasFinished(t *testing.T) {
	key, other := sample.Key(t), sample.Key(t)
	empty := &reports.Report{Device: "d", RequestedLevel: reports.LevelRuntime, Run: sample.Simulated().Run}
	for r, passed := range map[*reports.Report]bool{sample.Hardware(): true, sample.WithHostileText(): false,
		empty: false} {
		dir := sample.Folder(t, r, key)
		got, err := reports.Verify(dir, other.Public(), key.Public())
		sample.Must(t, err)
		if !reflect.DeepEqual(got.Report, r) || got.Signer != key.Public() || got.Passed() != passed || len(got.Files) != 4 {
			t.Errorf("got %+v\nwant %+v", got.Report, r)
		}
		wantRefused(t, dir, other, "not signed by the key "+other.Public().Fingerprint())
	}
	if len(empty.Checks) != 8 || empty.Checks[0].Status != reports.StatusNotRun {
		t.Errorf("checks with no result are stored as %+v", empty.Checks)
	}
}

func TestNoChangeToAnyFileGoesUnnoticed(t *testing.T) {
	key, r := sample.Key(t), sample.Simulated()
	dir, random := sample.Folder(t, r, key), rand.New(rand.NewPCG(3, 4))
	for _, file := range append(r.Files, reports.File{Path: reports.ReportFile},
		reports.File{Path: reports.AttestationFile}) {
		path := filepath.Join(dir, file.Path)
		original := sample.Read(t, path)
		changes := []string{"", original + "\n", " " + original}
		for range 25 {
			i := random.IntN(len(original))
			flipped := []byte(original)
			flipped[i] ^= 1 << random.IntN(8)
			changes = append(changes, string(flipped), original[:i], original[:i]+original[i+1:], original[:i]+" "+original[i:])
		}
		for _, changed := range changes {
			sample.Write(t, path, changed)
			wantRefused(t, dir, key, file.Path)
		}
		sample.Must(t, os.Remove(path))
		wantRefused(t, dir, key, "is missing")
		sample.Write(t, path, original)
	}
	_, err := reports.Verify(dir, key.Public())
	sample.Must(t, err)
}

func TestVerifyRefusesAnythingButTheListedPlainFiles(t *testing.T) {
	key := sample.Key(t)
	for _, name := range []string{"extra", ".hidden", "evidence/deep/report.json", "evidence/\x1b[2J"} {
		dir := sample.Folder(t, sample.Simulated(), key)
		sample.Write(t, filepath.Join(dir, name), "")
		wantRefused(t, dir, key, "was added")
	}
	for _, name := range []string{sample.Log, "evidence", reports.ReportFile, reports.AttestationFile} {
		dir := sample.Folder(t, sample.Simulated(), key)
		path, outside := filepath.Join(dir, name), filepath.Join(t.TempDir(), "same")
		sample.Must(t, errors.Join(os.Rename(path, outside), os.Symlink(outside, path)))
		wantRefused(t, dir, key, "link or a special file")
		sample.Must(t, errors.Join(os.Remove(path), syscall.Mkfifo(path, 0o644)))
		wantRefused(t, dir, key, "link or a special file")
	}
}

func TestASignatureDoesNotExcuseAnUnearnedClaim(t *testing.T) {
	key := sample.Key(t)
	for _, c := range []struct {
		forge  func(*reports.Report)
		reason string
	}{
		{func(r *reports.Report) { r.Claim.Hardware = true }, "its results earn"},
		{func(r *reports.Report) { r.Claim.MultiDevice = true }, "its results earn"},
		{func(r *reports.Report) { r.Claim.Lifecycle = []int{0, 8, 0} }, "its results earn"},
		{func(r *reports.Report) { r.Claim.Integrations = []string{"scheduler/volcano"} }, "its results earn"},
		{func(r *reports.Report) { r.Checks = r.Checks[1:] }, "its results earn"},
		{set(reports.CheckScaleDrain, reports.StatusSkipped), "its results earn"},
		{set("scale.other", reports.StatusPassed), "neither a core check"},
		{set("extended.x", "fine"), "has the status"},
		{func(r *reports.Report) { r.Checks = append(r.Checks, r.Checks[0]) }, "two results"},
		{func(r *reports.Report) { r.Files[0].Path = "../outside" }, "does not stay inside"},
		{func(r *reports.Report) { r.Files[0].Path = "/absolute" }, "does not stay inside"},
		{func(r *reports.Report) { r.Files[1] = r.Files[0] }, "listed twice"},
	} {
		r := sample.Simulated()
		dir := sample.Folder(t, r, key)
		c.forge(r)
		sample.Must(t, reports.Seal(dir, r, key))
		wantRefused(t, dir, key, c.reason)
	}
}

func TestTheStatementMustAgreeWithTheReport(t *testing.T) {
	key, failed := sample.Key(t), sample.Simulated()
	set(reports.CheckScaleDrain, reports.StatusFailed)(failed)
	dir := sample.Folder(t, failed, key)
	bundle, err := reports.SignStatementOf(sample.Simulated(), []byte(sample.Read(t, dir, reports.ReportFile)), key)
	sample.Must(t, err)
	sample.Write(t, filepath.Join(dir, reports.AttestationFile), string(bundle))
	wantRefused(t, dir, key, "does not say what report.json says")
}

func TestMalformedReportsGetAClearRefusal(t *testing.T) {
	key := sample.Key(t)
	dir := sample.Folder(t, sample.Simulated(), key)
	good := sample.Read(t, dir, reports.ReportFile)
	for reason, content := range map[string]string{
		"truncated":                   good[:len(good)/2],
		"larger than the limit":       strings.Repeat(" ", reports.MaxReportSize) + good,
		"exceeded max depth":          strings.Repeat(`{"a":`, 100_000),
		"upgrade Assay":               `{"schemaVersion": 4, "checks": 7}`,
		"it has no schemaVersion":     `{}`,
		"after top-level value":       good + good,
		"cannot unmarshal array into": `[]`,
	} {
		sample.Write(t, filepath.Join(dir, reports.ReportFile), content)
		wantRefused(t, dir, key, reason)
		_, err := reports.ReadUnverified(dir)
		sample.WantError(t, err, reason)
	}
}

func FuzzReport(f *testing.F) {
	f.Add([]byte(sample.Read(f, fixture, reports.ReportFile)))
	for _, r := range []*reports.Report{sample.Hardware(), sample.Endpoint()} {
		data, err := json.Marshal(r)
		sample.Must(f, err)
		f.Add(data)
	}
	f.Add([]byte(`{"schemaVersion":1,"device":"d","requestedLevel":"runtime",` +
		`"run":{"started":"2026-01-01T00:00:00Z","ended":"2026-01-01T00:00:00Z"}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if reports.CheckVersion(data) != nil {
			return
		}
		r, err := reports.ParseReport(data)
		if err != nil {
			return
		}
		if r.Claim = reports.ComputeClaim(r); r.Claim.Hardware && r.Observations.Simulated {
			t.Error("a simulated run claims hardware")
		}
		for _, write := range view.Pages() {
			sample.Must(t, write(io.Discard, r))
		}
		sample.Must(t, view.WriteSummary(io.Discard, r, ""))
	})
}

func FuzzBundle(f *testing.F) {
	key, err := reports.LoadPublicKey(fixtureKey)
	sample.Must(f, err)
	signed := sample.Read(f, fixture, reports.AttestationFile)
	f.Add([]byte(signed))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, _, err := reports.OpenBundle(data, []*reports.PublicKey{key}); (err == nil) != (string(data) == signed) {
			t.Errorf("got %v for %q", err, data)
		}
	})
}
