package publish

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/reports"
)

// storedReport is signed by the key in storedReport + ".pub".
const storedReport = "../../../../reports/testdata/v1"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func folderOf(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

// contentOf maps each file below dir to its content. Anything but plain files and folders fails the test.
func contentOf(t testing.TB, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() {
			return notPlain(name)
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}

func packed(t testing.TB, dir string) []byte {
	archive, err := Pack(t.Context(), dir, filepath.Join(t.TempDir(), "report.tar.gz"))
	must(t, err)
	data, err := os.ReadFile(archive.Path)
	must(t, err)
	return data
}

// archiveWith holds the headers, and no content.
func archiveWith(t testing.TB, headers ...tar.Header) []byte {
	var data bytes.Buffer
	compressed := gzip.NewWriter(&data)
	for _, header := range headers {
		must(t, tar.NewWriter(compressed).WriteHeader(&header))
	}
	must(t, compressed.Close())
	return data.Bytes()
}

func TestAnArchiveDependsOnlyOnPathsAndContent(t *testing.T) {
	files := contentOf(t, storedReport)
	files["evidence/журнал "+strings.Repeat("long", 50)+".log"] = "a name that plain tar headers cannot hold"
	first, second := folderOf(t, files), folderOf(t, files)
	must(t, os.Chtimes(filepath.Join(second, reports.ReportFile), time.Unix(5, 0), time.Unix(5, 0)))
	must(t, os.Chmod(filepath.Join(second, reports.HTMLFile), 0o700))
	must(t, os.Mkdir(filepath.Join(second, "empty"), 0o755))
	archive := packed(t, first)
	if !bytes.Equal(archive, packed(t, second)) {
		t.Error("two copies of one report gave different archives")
	}

	ours, theirs := t.TempDir(), t.TempDir()
	_, err := unpack(t.Context(), bytes.NewReader(archive), ours)
	must(t, err)
	systemTar := exec.CommandContext(t.Context(), "tar", "-xzf", "-", "-C", theirs)
	systemTar.Stdin = bytes.NewReader(archive)
	must(t, systemTar.Run())
	for _, dir := range []string{ours, theirs} {
		if !maps.Equal(contentOf(t, filepath.Join(dir, topFolder)), files) {
			t.Errorf("%s does not hold what was packed", dir)
		}
	}
}

func TestAnArchiveFromTarItselfOpens(t *testing.T) {
	key, err := reports.LoadPublicKey(storedReport + ".pub")
	must(t, err)
	for from, member := range map[string]string{storedReport: ".", filepath.Dir(storedReport): "v1"} {
		archive := filepath.Join(t.TempDir(), "report.tgz")
		must(t, exec.CommandContext(t.Context(), "tar", "-czf", archive, "-C", from, member).Run())
		var w Workspace
		found, err := w.Open(t.Context(), archive)
		must(t, err)
		dir := found.Sources[0].Dir
		_, err = reports.Verify(dir, key)
		must(t, err)
		if named := w.Named("see " + dir); named != "see "+archive {
			t.Errorf("its folder is named %q", named)
		}
		must(t, w.Close())
		_, err = os.Stat(dir)
		wantError(t, err, "no such file")
	}
}

func TestPackLosesAndSpoilsNothing(t *testing.T) {
	dir := folderOf(t, map[string]string{"report.json": "{}", "evidence/log": "text"})
	elsewhere := folderOf(t, map[string]string{"taken": "mine"})
	must(t, os.Symlink(dir, filepath.Join(elsewhere, "link")))
	for out, want := range map[string]string{
		filepath.Join(dir, "evidence", "a.tgz"):     "inside the report",
		filepath.Join(elsewhere, "link", "a.tgz"):   "inside the report",
		filepath.Join(elsewhere, "taken"):           "exists, and is not this archive",
		filepath.Join(elsewhere, "absent", "a.tgz"): "cannot write",
	} {
		_, err := Pack(t.Context(), dir, out)
		wantError(t, err, want)
	}
	must(t, os.Remove(filepath.Join(elsewhere, "link")))
	for range 2 {
		_, err := Pack(t.Context(), dir, filepath.Join(elsewhere, "twice.tgz"))
		must(t, err)
	}
	must(t, os.Symlink("report.json", filepath.Join(dir, "link")))
	_, err := Pack(t.Context(), dir, filepath.Join(elsewhere, "link.tgz"))
	wantError(t, err, `"link" is a link`)
	left := contentOf(t, elsewhere)
	if len(left) != 2 || left["taken"] != "mine" {
		t.Errorf("left behind: %q", left)
	}
}

func TestUnpackRefusesWhatNoReportHolds(t *testing.T) {
	around := t.TempDir()
	var many []tar.Header
	for i := range maxEntries + 1 {
		many = append(many, tar.Header{Name: fmt.Sprint(i), Typeflag: tar.TypeDir})
	}
	for i, c := range []struct {
		want    string
		headers []tar.Header
	}{
		{"not a plain path", []tar.Header{{Name: "../out"}}},
		{"not a plain path", []tar.Header{{Name: "report/../../out"}}},
		{"not a plain path", []tar.Header{{Name: filepath.Join(around, "out")}}},
		{"is a link", []tar.Header{{Name: "up", Typeflag: tar.TypeSymlink, Linkname: ".."}, {Name: "up/out"}}},
		{"is a link", []tar.Header{{Name: "a"}, {Name: "b", Typeflag: tar.TypeLink, Linkname: "a"}}},
		{"special file", []tar.Header{{Name: "pipe", Typeflag: tar.TypeFifo}}},
		{"used twice", []tar.Header{{Name: "report.json"}, {Name: "./report.json"}}},
		{"used twice", []tar.Header{{Name: "a"}, {Name: "a/b"}}},
		{"cannot be the name", []tar.Header{{Name: strings.Repeat("a", 300)}}},
		{"limit of 1 GiB", []tar.Header{{Name: "large", Size: maxContent + 1}}},
		{"limit of 1024 bytes", []tar.Header{{Name: strings.Repeat("a", maxPathLength+1)}}},
		{"or 32 levels", []tar.Header{{Name: strings.Repeat("a/", maxPathDepth) + "a"}}},
		{"limit of 20000 files", many},
	} {
		dir := filepath.Join(around, fmt.Sprint(i))
		must(t, os.Mkdir(dir, 0o755))
		_, err := unpack(t.Context(), bytes.NewReader(archiveWith(t, c.headers...)), dir)
		wantError(t, err, c.want)
	}
	for name := range contentOf(t, around) {
		if !strings.Contains(name, "/") {
			t.Errorf("%s was written outside its folder", name)
		}
	}
}

func TestSizesAndImpliedFoldersAddUp(t *testing.T) {
	var sizes, folders tally
	must(t, sizes.admit("a", maxContent))
	wantError(t, sizes.admit("b", 1), "limit of 1 GiB")
	for i := range maxEntries / 4 {
		must(t, folders.admit(fmt.Sprintf("%d/a/b/file", i), 0))
	}
	wantError(t, folders.admit("more", 0), "limit of 20000")

	_, err := io.ReadAll(&capped{stream: bytes.NewReader(make([]byte, 4096)), read: maxStream})
	wantError(t, err, "limit of 1 GiB")
}

// A few bytes of gzip, such as its header's time, say nothing of the content.
func TestNoChangedByteChangesAFileUnnoticed(t *testing.T) {
	files := map[string]string{"report.json": `{"passed": false}`, "evidence/log": "the engine failed"}
	archive := packed(t, folderOf(t, files))
	for i := range archive {
		changed := bytes.Clone(archive)
		changed[i] ^= 0x10
		dir := t.TempDir()
		_, err := unpack(t.Context(), bytes.NewReader(changed), dir)
		switch {
		case err == nil && !maps.Equal(contentOf(t, filepath.Join(dir, topFolder)), files):
			t.Errorf("a change of byte %d altered the files", i)
		case err != nil && i >= 10 && !errors.As(err, new(*reports.NotAuthenticError)):
			t.Errorf("a change of byte %d gave %v", i, err)
		}
		_, err = unpack(t.Context(), bytes.NewReader(archive[:i]), t.TempDir())
		if err == nil {
			t.Errorf("the first %d bytes passed for the whole", i)
		}
	}
	_, err := unpack(t.Context(), bytes.NewReader(append(archive, "something appended"...)), t.TempDir())
	wantError(t, err, "damaged")
}

// The input is the tar stream, since gzip's checksum would stop nearly every mutation.
func FuzzUnpack(f *testing.F) {
	for _, archive := range [][]byte{
		packed(f, folderOf(f, map[string]string{"a/b": "text"})),
		archiveWith(f, tar.Header{Name: "up", Typeflag: tar.TypeSymlink, Linkname: ".."}, tar.Header{Name: "../out"}),
	} {
		plain, err := gzip.NewReader(bytes.NewReader(archive))
		must(f, err)
		seed, err := io.ReadAll(plain)
		must(f, err)
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		around := folderOf(t, map[string]string{"in/first": ""})
		root, err := os.OpenRoot(filepath.Join(around, "in"))
		must(t, err)
		defer root.Close()
		// Little of the limit is left, so that a sparse file stays small.
		_ = extract(t.Context(), bytes.NewReader(stream), root, &tally{bytes: maxContent - 1<<20})
		for name := range contentOf(t, around) {
			if !strings.HasPrefix(name, "in/") {
				t.Errorf("%s was written outside its folder", name)
			}
		}
	})
}

func TestAReferenceAssumesNoRegistryAndNoTag(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	for _, text := range []string{"", "oci://", digest, "operator:1", "acme/operator:1", "registry.example/operator"} {
		_, err := ParseReference(text)
		wantError(t, err, "expected REGISTRY/REPOSITORY@DIGEST")
	}
	for _, text := range []string{"oci://registry.example/operator@" + digest, " registry.example/operator:1@" + digest} {
		ref, err := ParseReference(text)
		must(t, err)
		if ref.Name() != "registry.example/operator@"+digest {
			t.Errorf("%q was read as %s", text, ref.Name())
		}
	}
}
