package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-project/assay/internal/reporting/text"
)

// checkAccuracy compares the device's output with a reference.
const checkAccuracy CheckID = "extended.accuracy"

// Opening says in one plain sentence which model ran on which device and driver, what was shown, and what was not.
func (r *Report) Opening() string {
	subject, problem, shown := r.subject(), r.problem(), r.shown()
	missing := joinWords(r.missing(), "or")
	var sentence string
	switch {
	case problem == "":
		sentence = fmt.Sprintf("%s %s; this run does not show %s.", subject, shown, missing)
	case shown == "":
		sentence = fmt.Sprintf("%s %s; this run earns no level.", subject, problem)
	default:
		sentence = fmt.Sprintf("%s %s; this run shows that it %s, but not %s.", subject, problem, shown, missing)
	}
	return text.Line(sentence)
}

// subject says "on" a device only if the device itself showed that.
func (r *Report) subject() string {
	id := r.baselineValue("model/ID")
	if _, name, hasScheme := strings.Cut(id, "://"); hasScheme {
		id = name
	}
	model := cmp.Or(id, "An unnamed model")
	device := fmt.Sprintf("%.80s", r.Device)
	driver := "an unknown driver"
	if version := r.baselineValue("driver/version"); version != "" {
		driver = "driver " + version
	}
	switch {
	case r.Observations.Simulated && r.Observations.RealEngine.holds():
		return fmt.Sprintf("%s on a simulated %s", model, device)
	case r.Observations.Simulated:
		return fmt.Sprintf("A simulation of %s on %s", cmp.Or(id, "a model"), device)
	case r.Claim.DeviceProof != "":
		return fmt.Sprintf("%s on %s with %s", model, cmp.Or(r.baselineValue("accelerator/product"), device), driver)
	case r.RequestedLevel == LevelRendering:
		return fmt.Sprintf("%s, set up for %s,", model, device)
	}
	return fmt.Sprintf("%s, set up for %s with %s,", model, device, driver)
}

// baselineValue is cut to fit in a sentence. It is empty if the item is unknown.
func (r *Report) baselineValue(key string) string {
	i := slices.IndexFunc(r.Baseline, func(item BaselineItem) bool { return item.Key() == key })
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("%.80s", r.Baseline[i].Value)
}

// problem is empty for a run that passed with no check gone wrong.
func (r *Report) problem() string {
	var failed, unobserved []string
	for _, check := range r.Checks {
		switch check.Status {
		case StatusFailed:
			failed = append(failed, fmt.Sprintf("%.80s", check.ID))
		case StatusError:
			unobserved = append(unobserved, fmt.Sprintf("%.80s", check.ID))
		}
	}
	const untested = "was not fully tested, because "
	switch {
	case len(failed) == 1:
		return "failed the check " + failed[0]
	case len(failed) > 1:
		return fmt.Sprintf("failed %d checks, first %s", len(failed), failed[0])
	case r.Run.Interrupted:
		return untested + "the run was interrupted"
	case len(unobserved) > 0:
		return untested + unobserved[0] + " could not observe"
	case r.Run.Error != "" && !slices.ContainsFunc(r.Checks, Check.Ran):
		return "was not tested, because the run could not start"
	case r.Run.Error != "":
		return "did not pass, because the run went wrong outside its checks"
	case r.Outcome() == OutcomePartial:
		return untested + "some checks were left out"
	case !r.Passed():
		return "fell short of what was asked"
	}
	return ""
}

// shown puts the claim's level in plain words. It is empty for a run that earned none.
func (r *Report) shown() string {
	var deeds []string
	switch r.Claim.Level {
	case ClaimRendering:
		return "gets the right Kubernetes manifests"
	case ClaimRuntime:
		deeds = []string{"answers requests"}
	case ClaimIntegrated:
		deeds = []string{"answers requests as a Kubernetes service"}
	case ClaimScaleToZero:
		deeds = []string{"wakes from zero", "answers requests"}
		if r.Claim.MultiReplica {
			deeds = append(deeds, fmt.Sprintf("scales out to %d replicas", distinctPods(r.Observations.ServingAtOnce)))
		}
		deeds = append(deeds, "returns to zero")
	default:
		return ""
	}
	if r.Check(checkAccuracy).Status == StatusPassed {
		deeds = append(deeds, "agrees with a reference")
	}
	return joinWords(deeds, "and")
}

// missing names the largest gaps that a reader might overlook. The page lists them all.
func (r *Report) missing() []string {
	level := r.Claim.Level
	if !level.Reaches(LevelRuntime) {
		return []string{"that it works on the device"}
	}
	var gaps []string
	add := func(applies bool, gap string) {
		if applies {
			gaps = append(gaps, gap)
		}
	}
	add(r.Observations.Simulated, "anything about real hardware")
	add(!r.Observations.Simulated && !r.Claim.LoadWasSeen(), "that the device did the work")
	wokeAndLeft := r.Check(CheckScaleCold).Status == StatusPassed && r.Check(CheckScaleRelease).Status == StatusPassed
	add(level != ClaimScaleToZero && !wokeAndLeft, "that it scales to zero")
	add(level != ClaimScaleToZero && wokeAndLeft, "that it meets every requirement of scale-to-zero")
	add(level == ClaimScaleToZero && !r.Claim.MultiReplica, "that it scales out")
	if r.Observations.Simulated {
		return gaps
	}
	isolated := r.Check(CheckIntegratedIsolation).Status == StatusPassed
	add(level.Reaches(LevelIntegrated) && !isolated, "that it sees only its own devices")
	add(len(r.Measurements) == 0, "how fast it is")
	add(r.Check(checkAccuracy).Status != StatusPassed, "how accurate it is")
	add(len(gaps) == 0, "how any other model, device or driver would do")
	return gaps
}

// joinWords gives "a, b and c".
func joinWords(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
