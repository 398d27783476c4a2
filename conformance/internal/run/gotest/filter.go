package gotest

import (
	"flag"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/flags"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/reports"
)

// labelsOf returns the labels of a stage's feature.
func labelsOf(stage config.Stage) flags.LabelsMap {
	return flags.LabelsMap{"level": {stage.Name}, "kind": {string(stage.Kind)}}
}

// filterOf applies the framework's filters as the framework will. It decides only when it gets to a feature, but the
// run must know before that what to set up.
func filterOf(framework *envconf.Config) *config.Filter {
	feature, assessment := framework.FeatureRegex(), framework.AssessmentRegex()
	filter := &config.Filter{}
	filter.Skips = func(stage config.Stage, id reports.CheckID) bool {
		return matches(framework.SkipFeatureRegex(), stage.Name) ||
			matches(framework.SkipAssessmentRegex(), string(id)) ||
			matchingKeys(framework.SkipLabels(), stage) > 0
	}
	if feature == nil && assessment == nil && len(framework.Labels()) == 0 {
		return filter
	}
	filter.Picks = func(stage config.Stage, id reports.CheckID) bool {
		return (feature == nil || matches(feature, stage.Name)) &&
			(assessment == nil || matches(assessment, string(id))) &&
			matchingKeys(framework.Labels(), stage) == len(framework.Labels())
	}
	return filter
}

func matches(pattern *regexp.Regexp, name string) bool {
	return pattern != nil && pattern.MatchString(name)
}

// matchingKeys counts the keys for which the stage has one of the wanted values.
func matchingKeys(wanted flags.LabelsMap, stage config.Stage) (count int) {
	labels := labelsOf(stage)
	for key, values := range wanted {
		if slices.ContainsFunc(values, func(value string) bool { return labels.Contains(key, value) }) {
			count++
		}
	}
	return count
}

// goFlag is the value of one of go test's own flags.
func goFlag(name string) string {
	if found := flag.Lookup("test." + name); found != nil {
		return found.Value.String()
	}
	return ""
}

// subtestsAreFiltered reports whether go test's -run or -skip reaches below the test itself. Whether a check's subtest
// runs is then known only when the framework gets to it.
func subtestsAreFiltered() bool { return strings.Contains(goFlag("run")+goFlag("skip"), "/") }

// checkID matches what is meant as the ID of a check, even if it is misspelt, and not as a pattern for a test's name.
var checkID = regexp.MustCompile(`^[a-z][a-z0-9-]*\.[a-z][a-z0-9-]*$`)

// skippedByGo returns the entries of -skip, which go test takes for its own flag and never passes on. If no entry
// looks like a check, the flag is meant for go test, and there are none.
func skippedByGo(options config.Options) []string {
	ids := idsOf(suites.All)
	for _, custom := range options.Checks {
		ids = append(ids, custom.ID)
	}
	isCheck := func(entry string) bool {
		entry = strings.ToLower(strings.TrimSpace(entry))
		inGroup := func(id reports.CheckID) bool { return harness.Group(id) == harness.Group(reports.CheckID(entry)) }
		return slices.ContainsFunc(ids, inGroup) || checkID.MatchString(entry) && !strings.HasPrefix(entry, "test")
	}
	entries := strings.Split(goFlag("skip"), ",")
	if !slices.ContainsFunc(entries, isCheck) {
		return nil
	}
	return entries
}
