package yamlfile_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/assay-project/assay/internal/yamlfile"
)

func read(content string) (string, error) {
	document, err := yamlfile.Read(fstest.MapFS{"f": {Data: []byte(content)}}, "f")
	return string(document), err
}

func TestTheDocumentIsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "a: &list [1, '2', 'no', 2026-01-15, 0.5, null]\nb: *list\nc: |\n  two \n  lines\n"
	const want = `{"a":[1,"2","no","2026-01-15",0.5,null],"b":[1,"2","no","2026-01-15",0.5,null],"c":"two \nlines\n"}`
	for _, saved := range []string{
		clean,
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"---\n" + clean + "---\n",
		"---\n# a template that gave nothing\n---\n" + clean,
	} {
		if got, err := read(saved); got != want {
			t.Errorf("%q gives %s, %v", saved, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for content, want := range map[string]string{
		"# nothing":                  "one YAML document, got 0",
		"a: 1\n---\nb: 2":            "one YAML document, got 2",
		"a: {b: 1, b: 2}":            `"b" already set`,
		"a:\n\tb: 1":                 "look for tabs",
		strings.Repeat("#", 257<<10): "limit of 256 KiB",
	} {
		if _, err := read(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", content, err, want)
		}
	}
	if _, err := yamlfile.Read(fstest.MapFS{}, "f"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}
