package matrix

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/assay-project/assay/internal/reporting/text"
	"github.com/assay-project/assay/reports/view"
)

// IndexFile is the site's first page.
const IndexFile = "index.html"

// reportsDir holds, for each run of the site, its signed folder and an archive of that.
const reportsDir = "reports"

var (
	//go:embed site.html.tmpl
	siteSource string
	//go:embed site.css
	siteStyle string

	siteTemplate = template.Must(template.New("site").Funcs(template.FuncMap{
		"text":  text.Line,
		"join":  strings.Join,
		"style": func() template.CSS { return view.Style() + template.CSS(siteStyle) },
	}).Parse(siteSource))
)

// Packer writes the report in dir as the archive out. It refuses an out that is inside dir.
type Packer func(dir, out string) error

// sitePage is what site.html.tmpl shows. The pages have no script, load nothing, and name no path of this machine.
type sitePage struct {
	*Matrix
	Comparisons []*comparison
}

// WriteSite writes a static site into dir, which must be new or empty. The first page comes last, so a site that has
// one is whole.
func (m *Matrix) WriteSite(ctx context.Context, dir string, pack Packer) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; remove it, or name a new folder for the site", dir)
	}
	if err := os.MkdirAll(filepath.Join(dir, reportsDir), 0o755); err != nil {
		return err
	}
	if err := m.copyReports(ctx, filepath.Join(dir, reportsDir), pack); err != nil {
		return err
	}
	content := sitePage{m, m.comparisons()}
	for _, name := range []string{"stacks.html", IndexFile} {
		var page bytes.Buffer
		if err := siteTemplate.ExecuteTemplate(&page, name, content); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), page.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// copyReports publishes only the runs that the pages show.
func (m *Matrix) copyReports(ctx context.Context, dir string, pack Packer) error {
	runs := slices.Clone(m.NeverStarted)
	for _, row := range m.Rows {
		runs = append(append(runs, row.Run), row.Others...)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, run := range runs {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err := pack(run.dir, filepath.Join(dir, run.Name+".tar.gz")); err != nil {
				return err
			}
			return os.CopyFS(filepath.Join(dir, run.Name), os.DirFS(run.dir))
		})
	}
	return group.Wait()
}
