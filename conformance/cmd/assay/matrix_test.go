package main

import (
	"html"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
)

// followLinks returns every file that can be reached from page, and fails on a link that leads nowhere.
func followLinks(t *testing.T, page string, reached map[string]bool) map[string]bool {
	content := sample.Read(t, page)
	reached[page] = true
	if filepath.Ext(page) != ".html" {
		return reached
	}
	for _, link := range regexp.MustCompile(`(?:href|src)="([^"]*)"`).FindAllStringSubmatch(content, -1) {
		path, err := url.PathUnescape(html.UnescapeString(link[1]))
		orFatal(t, err)
		if target := filepath.Join(filepath.Dir(page), path); !reached[target] {
			followLinks(t, target, reached)
		}
	}
	return reached
}

func TestEveryLinkOfTheSiteWorksAndEveryArchiveVerifies(t *testing.T) {
	site := filepath.Join(t.TempDir(), "new", "site")
	keys := []string{"--key", released + "/keys/assay.pub", "--key", released59ec754 + "/keys/assay.pub"}
	command := append([]string{
		"matrix", released + "/report", released59ec754 + "/report.tar.gz", released59ec754 + "/report",
	}, keys...)
	wantExit(t, append(command, "--html", site, "--simulated"), 0, "ACME A10", "index.html")

	archives, logs := 0, 0
	for path := range followLinks(t, filepath.Join(site, "index.html"), map[string]bool{}) {
		if folder, isArchive := strings.CutSuffix(path, ".tar.gz"); isArchive {
			archives++
			wantExit(t, append([]string{"verify", path}, keys...), 0, "PASSED")
			wantExit(t, append([]string{"verify", folder}, keys...), 0, "PASSED")
		}
		if strings.HasSuffix(path, ".log") {
			logs++
		}
	}
	if archives != 2 || logs == 0 {
		t.Errorf("the links lead to %d archives and %d logs, want two archives and some logs", archives, logs)
	}

	wantExit(t, append(command, "--html", site), 2, "is not empty")
	wantExit(t, append(command, "--html="), 2, "--html is empty")
	plain := t.TempDir()
	wantExit(t, append(command, "--html", plain), 0, "Simulated runs left out: 2")
	if published, err := os.ReadDir(filepath.Join(plain, "reports")); err != nil || len(published) > 0 {
		t.Errorf("simulated runs were published without being asked for: %v, %v", published, err)
	}
}

func TestASiteInsideAReportIsRefused(t *testing.T) {
	key := sample.Key(t)
	dir := sample.Folder(t, sample.Hardware(), key)
	wantExit(t, []string{"matrix", dir, "--key", key.PublicPath(), "--html", dir + "/site"}, 2, "is inside the report")
	wantExit(t, []string{"verify", dir, "--key", key.PublicPath()}, 0)
}
