package conformance

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/stack"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// wantTable compares the first column of the tables under a heading with what the code has.
func wantTable(t *testing.T, path, heading string, want []string) {
	t.Helper()
	_, section, _ := strings.Cut(read(t, path), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var got []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\|").FindAllStringSubmatch(section, -1) {
		got = append(got, row[1])
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("%s, %s:\n got %q\nwant %q", path, heading, got, want)
	}
}

func TestTheDocsListEveryFeature(t *testing.T) {
	var features []string
	for _, feature := range stack.Features {
		features = append(features, string(feature))
	}
	wantTable(t, "docs/validate/running.md", "Other implementations", features)
}

func TestTheDocumentedFilesLoad(t *testing.T) {
	page := read(t, "docs/validate/running.md")
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(page, -1)
	if len(examples) != 2 {
		t.Fatalf("%d examples, want a config and an implementation", len(examples))
	}
	options, err := parse("-config", write(t, "assay.yaml", examples[0][1]), "-implementation",
		write(t, "other.yaml", examples[1][1]))
	if err == nil {
		_, err = config.Parse(config.Options(options), nil)
	}
	if err != nil {
		t.Error(err)
	}
}

// anchors returns the names by which GitHub links to a page's headings.
func anchors(text string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestLinksAndTargetsInTheDocsExist(t *testing.T) {
	top, _ := filepath.Glob("*.md")
	pages, _ := filepath.Glob("docs/*.md")
	inFolders, _ := filepath.Glob("docs/*/*.md")
	makefiles := read(t, "Makefile") + read(t, ".ci/kind.mk") + read(t, ".ci/release.mk")
	for _, page := range slices.Concat(top, pages, inFolders) {
		text := read(t, page)
		for _, link := range regexp.MustCompile(`\]\(([^):]+)\)`).FindAllStringSubmatch(text, -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			target := filepath.Join(filepath.Dir(page), cmp.Or(file, filepath.Base(page)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to the missing file %s", page, file)
			} else if anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s links to the missing heading %s", page, link[1])
			}
		}
		for _, target := range regexp.MustCompile("(?m)(?:`|^)make ([a-z][a-z0-9-]+)").FindAllStringSubmatch(text, -1) {
			if !regexp.MustCompile(`(?m)^([\w-]+ )*` + target[1] + `[ :]`).MatchString(makefiles) {
				t.Errorf("%s names make %s", page, target[1])
			}
		}
	}
}

func TestTheManualStaysShort(t *testing.T) {
	const mostWords = 33_000
	words := len(strings.Fields(read(t, "README.md"))) + len(strings.Fields(read(t, "VALIDATION.md")))
	err := filepath.WalkDir("docs", func(path string, _ os.DirEntry, err error) error {
		if err == nil && filepath.Ext(path) == ".md" {
			words += len(strings.Fields(read(t, path)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if words > mostWords {
		t.Errorf("the manual has %d words, want at most %d; leave out what --help, a schema or the code says",
			words, mostWords)
	}
}
