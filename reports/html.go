package reports

import (
	_ "embed"
	"html/template"
	"io"
	"net/url"
	"strings"

	"github.com/assay-project/assay/reports/internal/text"
)

var (
	//go:embed page.html.tmpl
	pageSource string
	//go:embed page.css
	pageStyle string

	pageTemplate = template.Must(template.New(HTMLFile).Funcs(template.FuncMap{"text": text.Lines}).Parse(pageSource))
)

// htmlPage is what page.html.tmpl shows. The page has no script and loads nothing.
type htmlPage struct {
	*Report
	Style                template.CSS
	Ladder               []rung
	ClaimFacts, RunFacts []fact
	NotShown             []string
	Chart                *chart
	Waterfall            []bar
	CheckRows            []checkRow
	Devices, TimingTable text.Table
	Evidence             []link
}

type rung struct {
	Level Level
	// State is "earned", "not earned" or "not requested".
	State string
}

type checkRow struct {
	Check
	Took  string
	Links []link
}

// link has no URL if its path names nothing in the folder.
type link struct{ Label, URL string }

func writeHTML(w io.Writer, r *Report, files []File) error {
	page := htmlPage{
		Report: r, Style: template.CSS(pageStyle),
		ClaimFacts: r.claimFacts(), RunFacts: r.runFacts(), NotShown: r.notShown(),
		Chart: newChart(r.Observations.Timeline), Waterfall: newWaterfall(r.ColdStart),
		Devices: r.deviceTable(), TimingTable: r.timingTable(),
		Evidence: linksTo(EvidenceDir, files),
	}
	for _, level := range Levels() {
		state := "not requested"
		if r.Claim.Level.Reaches(level) {
			state = "earned"
		} else if r.RequestedLevel.Includes(level) {
			state = "not earned"
		}
		page.Ladder = append(page.Ladder, rung{level, state})
	}
	for _, check := range r.Checks {
		row := checkRow{Check: check, Took: check.took()}
		for _, path := range check.Evidence {
			links := linksTo(path, files)
			if len(links) == 0 {
				links = []link{{Label: path + " (not in this folder)"}}
			}
			row.Links = append(row.Links, links...)
		}
		page.CheckRows = append(page.CheckRows, row)
	}
	return pageTemplate.Execute(w, page)
}

// linksTo links the file at path, or every file below it. Only files that exist are linked, so no link leaves the folder.
func linksTo(path string, files []File) []link {
	var links []link
	for _, file := range files {
		if file.Path == path || strings.HasPrefix(file.Path, strings.TrimSuffix(path, "/")+"/") {
			target := url.URL{Path: "./" + file.Path}
			links = append(links, link{Label: strings.TrimPrefix(file.Path, EvidenceDir+"/"), URL: target.EscapedPath()})
		}
	}
	return links
}
