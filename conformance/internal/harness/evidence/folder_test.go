package evidence

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/reports"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *Folder) read(cited string) string { return string(must(os.ReadFile(f.onDisk(cited)))) }

func TestPlantedSecretsAreNowhereInTheSignedFolder(t *testing.T) {
	const early, late, unregistered = "early-bird-1234", "late-comer-5678", "hf_abcdefghijklmnopqrstuvwxyz"
	folded := strings.Repeat("fold ", 30) + "me"
	planted := strings.Join([]string{early, late, unregistered, folded, base64.StdEncoding.EncodeToString([]byte(late))},
		" ")
	dir, redactor := t.TempDir(), redact.New()
	redactor.Add(early, folded)
	f := must(New(dir, redactor))

	value := struct{ Text string }{planted}
	cited := []string{
		must(f.Write(Name(late, early+".txt"), []byte(planted))), must(f.WriteJSON("a.json", value)),
		must(f.WriteYAML("a.yaml", value)), must(f.AppendJSON("a.jsonl", value)),
	}
	stream := must(f.Stream("open.log"))
	for _, b := range []byte(planted) {
		must(stream.Write([]byte{b}))
	}
	redactor.Add(late, "passed")

	report := reports.New("nvidia-a10", reports.LevelRendering)
	report.Run = reports.Run{Started: time.Now(), Ended: time.Now(), Command: planted}
	report.Record(reports.Check{
		ID: reports.CheckRenderingMounts, Status: reports.StatusPassed, Message: planted, Evidence: cited,
	})
	report.Observations.RealEngine = &reports.Proof{Detail: planted, Source: planted}
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	key := must(reports.DefaultSigningKey())
	if err := f.Finish(report, key); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Write("after.txt", nil); !errors.Is(err, ErrClosed) {
		t.Errorf("a write after Close gave %v", err)
	}
	if _, err := stream.Write([]byte("after\n")); !errors.Is(err, ErrClosed) {
		t.Errorf("a stream's write after Close gave %v", err)
	}

	verified := must(reports.Verify(dir, key.Public()))
	if len(verified.Files) != 8 {
		t.Errorf("the folder has %+v", verified.Files)
	}
	for _, file := range append(verified.Files, reports.File{Path: reports.ReportFile}) {
		for _, secret := range []string{early, late, unregistered, "fold fold", "bGF0ZS1jb21lci01Njc4"} {
			if strings.Contains(file.Path+f.read(file.Path), secret) {
				t.Errorf("%s holds %s", file.Path, secret)
			}
		}
	}
	for _, path := range append(verified.Check(reports.CheckRenderingMounts).Evidence, stream.Path()) {
		if !strings.Contains(f.read(path), redactor.String(late)) {
			t.Errorf("%s lacks the placeholder", path)
		}
	}
}

func TestTruncationIsVisibleAndLeavesNoHalfSecret(t *testing.T) {
	redactor := redact.New()
	redactor.Add("topsecret-value")
	f := must(New(t.TempDir(), redactor))
	f.Limit = 10
	stream := must(f.Stream("a.log"))
	must(io.WriteString(stream, "12345 topsecret-value\n"))
	must(io.WriteString(stream, "more\n"))
	want := "12345 REDA\n[assay: truncated at the limit of 10 bytes; the rest was dropped]\n"
	if got := f.read(stream.Path()); got != want || !stream.Truncated() {
		t.Errorf("got %q", got)
	}
	if got := f.read(must(f.Write("exact", []byte("0123456789")))); got != "0123456789" {
		t.Errorf("a file of exactly the limit became %q", got)
	}
}

func TestConcurrentAppendsStayWholeLines(t *testing.T) {
	f := must(New(t.TempDir(), redact.New()))
	var all sync.WaitGroup
	for i := range 200 {
		all.Go(func() { must(f.AppendJSON("requests.jsonl", []int{i, i})) })
	}
	all.Wait()
	seen := map[string]bool{}
	for line := range strings.Lines(f.read(f.Path("requests.jsonl"))) {
		seen[line] = json.Valid([]byte(line))
	}
	for i := range 200 {
		if !seen[fmt.Sprintf("[%d,%d]\n", i, i)] {
			t.Fatalf("line %d is lost", i)
		}
	}
}

func TestAFolderWithEvidenceIsRefused(t *testing.T) {
	dir := t.TempDir()
	must(must(New(dir, redact.New())).Write("a", nil))
	if _, err := New(dir, redact.New()); err == nil {
		t.Error("two runs share a folder")
	}
}

func FuzzName(f *testing.F) {
	for _, part := range []string{"", ".", "..", "../../x", "/abs", `a\b`, "a:b.log", ".hidden", "\xff\x00",
		strings.Repeat("x", 999)} {
		f.Add(part, part+"/")
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		name := Name("logs", a)
		if !fs.ValidPath(name) || filepath.Dir(name) != "logs" || len(name) > 200 || safePath(name) != name {
			t.Errorf("%q became %q", a, name)
		}
		if a != b && name == Name("logs", b) && Name(a) != b && Name(b) != a {
			t.Errorf("%q and %q both became %q", a, b, name)
		}
	})
}
