package view

import (
	_ "embed"
	"html/template"
	"io"
	"net/url"
	"strings"

	"github.com/assay-project/assay/internal/reporting/text"
	"github.com/assay-project/assay/reports"
)

var (
	//go:embed page.html.tmpl
	pageSource string
	//go:embed page.css
	pageStyle string

	pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{"text": text.Lines}).Parse(pageSource))
)

// Style returns the page's style sheet, for other pages that should look like it.
func Style() template.CSS { return template.CSS(pageStyle) }

// htmlPage is what page.html.tmpl shows. The page has no script and loads nothing.
type htmlPage struct {
	*reports.Report
	Style                template.CSS
	Partial              bool
	TroubleTitle         string
	Requirements         []fact
	Trouble              []troubleCard
	OtherShortfalls      []string
	FiguresTitle         string
	Figures              []figureCard
	Methods              text.Table
	ColdStartTotal       reports.Seconds
	ColdStartMeasured    bool
	Subject              []fact
	ClaimCards           []claimCard
	Ladder               []rung
	RunFacts             []fact
	NotShown             []string
	Chart                *chart
	Waterfall            []bar
	CheckRows            []checkRow
	Devices, TimingTable text.Table
	DeviceProof          text.Table
	Evidence             []link
}

// troubleCard is a diagnosis with its files as links.
type troubleCard struct {
	Title, Seen, Cause, Blocked string
	Groups                      []linkGroup
}

type linkGroup struct {
	Label string
	Links []link
}

func newTroubleCard(d reports.Diagnosis) troubleCard {
	card := troubleCard{Title: d.Title(), Seen: d.Message, Cause: d.Cause, Blocked: blockedText(d)}
	for _, group := range fileGroups(d) {
		var links []link
		for _, path := range group.paths {
			links = append(links, linkTo(path))
		}
		if len(links) > 0 {
			card.Groups = append(card.Groups, linkGroup{group.label, links})
		}
	}
	return card
}

type rung struct {
	Level reports.Level
	// State is "earned", "not earned" or "not requested".
	State string
}

type checkRow struct {
	reports.Check
	Took  string
	Links []link
}

// link has no URL if its path names nothing in the folder.
type link struct{ Label, URL string }

func writeHTML(w io.Writer, r *reports.Report) error {
	page := htmlPage{
		Report: r, Style: Style(),
		Partial:      r.Outcome() == reports.OutcomePartial,
		TroubleTitle: troubleTitle(r), OtherShortfalls: otherShortfalls(r), Requirements: requirements(r),
		FiguresTitle: figuresTitle(r), Figures: figures(r), Methods: methodTable(r),
		Subject: subjectFacts(r), ClaimCards: claimCards(r), RunFacts: runFacts(r), NotShown: notShown(r),
		Chart: newChart(r), Waterfall: newWaterfall(r.ColdStart), ColdStartTotal: endOf(r.ColdStart),
		ColdStartMeasured: len(measurementsOf(r, reports.MetricColdStart)) > 0,
		Devices:           deviceTable(r), DeviceProof: deviceProofTable(r), TimingTable: timingTable(r),
		Evidence: linksTo(reports.EvidenceDir, r.Files),
	}
	for _, d := range r.Diagnoses() {
		page.Trouble = append(page.Trouble, newTroubleCard(d))
	}
	for _, level := range reports.Levels() {
		state := "not requested"
		if r.Claim.Level.Reaches(level) {
			state = "earned"
		} else if r.RequestedLevel.Includes(level) {
			state = "not earned"
		}
		page.Ladder = append(page.Ladder, rung{level, state})
	}
	for _, check := range r.Checks {
		row := checkRow{Check: check, Took: took(check)}
		for _, path := range check.Evidence {
			links := linksTo(path, r.Files)
			if len(links) == 0 {
				links = []link{{Label: path + " (not in this folder)"}}
			}
			row.Links = append(row.Links, links...)
		}
		page.CheckRows = append(page.CheckRows, row)
	}
	return pageTemplate.Execute(w, page)
}

// linksTo links the file at path, or every file below it. It links only files that exist, so no link leaves the folder.
func linksTo(path string, files []reports.File) []link {
	var links []link
	for _, file := range files {
		if file.Path == path || strings.HasPrefix(file.Path, strings.TrimSuffix(path, "/")+"/") {
			links = append(links, linkTo(file.Path))
		}
	}
	return links
}

func linkTo(path string) link {
	target := url.URL{Path: "./" + path}
	return link{Label: strings.TrimPrefix(path, reports.EvidenceDir+"/"), URL: target.EscapedPath()}
}
