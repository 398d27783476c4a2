package view

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/assay-project/assay/internal/reporting/figure"
	"github.com/assay-project/assay/internal/reporting/text"
	"github.com/assay-project/assay/reports"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Name    string     `xml:"name,attr"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name       string          `xml:"name,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Errors     int             `xml:"errors,attr"`
	Skipped    int             `xml:"skipped,attr"`
	Time       float64         `xml:"time,attr"`
	Timestamp  string          `xml:"timestamp,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    float64       `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	// Detail is what CI systems show when a reader opens the failure.
	Detail string `xml:",chardata"`
}

// writeJUnit writes junit.xml. Its last case, "claim", fails unless the run passed: CI systems show skips as green.
func writeJUnit(w io.Writer, r *reports.Report) error {
	name := strings.TrimSpace(r.Warning() + " " + r.Headline())
	class := "assay." + text.Line(r.Device)
	// A CI system follows a case by its class, so a stack of files gets a history of its own.
	if stack := r.Stack(); stack.FromFiles() {
		class += "." + text.Line(stack.Name)
	}
	if r.Observations.Simulated {
		class += ".simulated"
	}
	suite := junitSuite{
		Name:      name,
		Time:      float64(reports.SecondsOf(r.Run.Ended.Sub(r.Run.Started))),
		Timestamp: r.Run.Started.UTC().Format("2006-01-02T15:04:05"),
	}
	for _, f := range append(claimFacts(r), runFacts(r)...) {
		suite.Properties = append(suite.Properties, junitProperty{f.Label, text.Line(f.Value)})
	}
	for _, m := range r.Measurements {
		suite.Properties = append(suite.Properties, junitProperty{m.Label(), figure.Format(m.Name, m.Median)})
	}
	claim := reports.Check{ID: "claim", Status: reports.StatusPassed, Message: r.Headline()}
	if !r.Passed() {
		claim.Status = reports.StatusFailed
		claim.Message += "; " + strings.Join(r.Shortfalls(), "; ")
	}
	details := map[reports.CheckID]string{}
	whole := []string{r.Opening()}
	for _, d := range r.Diagnoses() {
		details[d.ID] = junitDetail(d)
		whole = append(whole, text.Line(d.Title())+"\n"+details[d.ID])
	}
	for _, check := range r.Checks {
		suite.add(class, check, details[check.ID])
	}
	suite.add(class, claim, strings.Join(whole, "\n\n"))

	data, err := xml.MarshalIndent(junitSuites{Name: name, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(data)+"\n")
	return err
}

func junitDetail(d reports.Diagnosis) string {
	lines := []string{"Seen: " + text.Line(d.Message)}
	for _, line := range advice(d, inFolder) {
		lines = append(lines, line.Label+": "+text.Line(line.Value))
	}
	return strings.Join(lines, "\n")
}

func (s *junitSuite) add(class string, check reports.Check, detail string) {
	result := junitCase{
		Name: text.Line(string(check.ID)), Class: class, Time: float64(check.Duration),
		Output: text.Lines(strings.Join(append([]string{check.Message}, check.Evidence...), "\n")),
	}
	message := &junitMessage{text.Line(string(check.Status) + ": " + check.Message), detail}
	switch check.Status {
	case reports.StatusPassed:
	case reports.StatusFailed:
		result.Failure = message
		s.Failures++
	case reports.StatusError:
		result.Error = message
		s.Errors++
	default:
		result.Skipped = message
		s.Skipped++
	}
	s.Tests++
	s.Cases = append(s.Cases, result)
}
