package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-project/assay/reports"
)

// requirementWords says what each core check asks, for a reader who does not know the IDs.
var requirementWords = map[reports.CheckID]string{
	reports.CheckRenderingWorkload:      "gets the profile's pod",
	reports.CheckRenderingResources:     "gets its resources",
	reports.CheckRenderingMounts:        "gets its mounts",
	reports.CheckRenderingProbes:        "gets its probes",
	reports.CheckRuntimeInventory:       "finds the right device",
	reports.CheckRuntimeServes:          "answers",
	reports.CheckRuntimeStreams:         "streams",
	reports.CheckRuntimeOnDevice:        "computes on the device",
	reports.CheckIntegratedAllocation:   "is given its devices",
	reports.CheckIntegratedIsolation:    "sees only its own devices",
	reports.CheckIntegratedInference:    "answers as a service",
	reports.CheckIntegratedOnDevice:     "computes on the device as a service",
	reports.CheckScalePrewarm:           "fetches the weights ahead",
	reports.CheckScaleIdle:              "rests at zero",
	reports.CheckScaleCold:              "wakes on a request",
	reports.CheckScaleOut:               "scales out",
	reports.CheckScaleRelease:           "releases its devices",
	reports.CheckScaleDrain:             "drains its streams",
	reports.CheckScaleAdmission:         "limits admission",
	reports.CheckScaleActivationFailure: "reports a failed start",
}

// Requirement says in plain words what a core check asks: "wakes on a request". For any other check it is the ID.
func Requirement(id reports.CheckID) string { return cmp.Or(requirementWords[id], string(id)) }

// requirements sorts the results of a run that fell short into what held and what did not. The levels that it earned
// stand for their checks. It is empty for a run that passed.
func requirements(r *reports.Report) []fact {
	if r.Passed() {
		return nil
	}
	words := map[reports.Status][]string{}
	var earned []reports.CheckID
	for _, level := range reports.Levels() {
		if r.Claim.Level.Reaches(level) {
			earned = reports.CoreChecks(level)
			words[reports.StatusPassed] = []string{"earns the " + string(level) + " level"}
		}
	}
	for _, check := range r.Checks {
		if !slices.Contains(earned, check.ID) {
			words[check.Status] = append(words[check.Status], Requirement(check.ID))
		}
	}
	unjudged := slices.Concat(words[reports.StatusError], words[reports.StatusSkipped])
	return withValues([]fact{
		{"Did not hold", strings.Join(words[reports.StatusFailed], ", ")},
		{"Held", strings.Join(words[reports.StatusPassed], ", ")},
		{"Not judged", strings.Join(unjudged, ", ")},
		{"Did not apply", strings.Join(words[reports.StatusNotApplicable], ", ")},
	})
}
