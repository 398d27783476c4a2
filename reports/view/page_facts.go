package view

import (
	"cmp"
	"fmt"
	"time"

	"github.com/assay-project/assay/internal/reporting/stackitem"
	"github.com/assay-project/assay/internal/reporting/text"
	"github.com/assay-project/assay/reports"
)

// subjectFacts say what was tested and when, on the page's first screen.
func subjectFacts(r *reports.Report) []fact {
	short := func(value string) string { return text.Line(fmt.Sprintf("%.80s", cmp.Or(value, "unknown"))) }
	device := short(r.Device)
	if product := stackitem.Product.In(r); product != "" {
		device += ", seen as " + short(product)
	}
	facts := []fact{
		{"Date", r.Run.Ended.UTC().Format(time.DateOnly)},
		{"Device", device + simulatedSuffix(r)},
		{"Driver", short(stackitem.Driver.In(r))},
		{"Engine", short(stackitem.Engine.In(r))},
	}
	if stack := r.Stack(); stack.Name != "" {
		facts = append(facts, fact{"Stack", text.Line(stack.String())})
	}
	return facts
}

// claimMeanings explains each of claimFacts, by its label.
var claimMeanings = map[string]string{
	"Hardware":            "Needs a real engine at work on a physical device",
	"Device proof":        "How the device itself showed that",
	"End to end":          "Needs all four levels, on real hardware",
	"Multi-replica":       "Needs several replicas that serve at once",
	"Multi-device":        "Needs replicas on distinct physical devices",
	"Devices per replica": "The fewest that an engine worked on",
	"Lifecycle":           "The replicas that the checks saw in turn",
}

// claimCard is a part of the claim with its meaning.
type claimCard struct{ Label, Value, Meaning string }

// claimCards says "not claimed" for "no", which would read as a failure under four levels that were earned.
func claimCards(r *reports.Report) []claimCard {
	var cards []claimCard
	for _, f := range claimFacts(r) {
		if f.Value == text.YesNo(false) {
			f.Value = "not claimed"
		}
		cards = append(cards, claimCard{f.Label, f.Value, claimMeanings[f.Label]})
	}
	return cards
}
