package conformance

import (
	"fmt"
	"strings"
	"time"

	"github.com/assay-project/assay/conformance/internal/engines"
	"github.com/assay-project/assay/reports"
)

// announce says first of all what kind of run this is.
func (st *stage) announce() {
	const noEvidence = "SIMULATED: this run is no hardware evidence. "
	switch {
	case st.engine != nil:
		st.say(noEvidence + fmt.Sprintf("It uses the embedded lab with simulated devices. The engine (%s, on the CPU) and the model (%s) are real.",
			st.engine, engines.Model.ID))
	case st.usesLab():
		st.say(noEvidence + "It uses the embedded lab with simulated devices; for real hardware, name a cluster with -kubeconfig or -context.")
	case st.simulated:
		st.say(noEvidence + "It uses the stub and simulated devices on " + st.cluster.Config.Host + ".")
	case st.cluster != nil:
		st.say("This run uses the cluster at " + st.cluster.Config.Host + ".")
	case st.Endpoint != "":
		st.say("This run uses the server at " + st.Endpoint + ", and no cluster.")
	default:
		st.say("Rendering needs no cluster, and is no hardware evidence.")
	}
	line := fmt.Sprintf("device %s (%s), level %s", st.declared.Name, st.installed.Profile, st.level)
	if st.needsCluster() {
		line += fmt.Sprintf("; expect about %s", strings.TrimSuffix(max(time.Minute, st.expectedTime().Round(time.Minute)).String(), "0s"))
	}
	st.say(line)
}

// expectedTime is what the checks usually take. On hardware, each wait is put at a third of the profile's limit.
func (st *stage) expectedTime() time.Duration {
	limits := st.declared.Limits
	start, stop, fetch := limits.ColdStart.Duration/3, limits.ScaleDown.Duration/3, limits.Prewarm.Duration/3
	if st.simulated {
		start, stop, fetch = 6*time.Second, 10*time.Second, 5*time.Second
	}
	var stream time.Duration // the stub's, and a device's, are part of the minutes below
	if st.engine != nil {
		start, stream, fetch = st.engine.StartTime, st.engine.StreamTime, 20*time.Second
	}
	var total time.Duration
	add := func(applies bool, d time.Duration) {
		if applies {
			total += d
		}
	}
	add(st.usesLab(), 30*time.Second)
	add(st.needsCluster() && st.level.Includes(reports.LevelRuntime), fetch+start)
	add(st.level.Includes(reports.LevelIntegrated), start)
	add(st.level.Includes(reports.LevelScaleToZero), 4*start+3*stop+4*stream+time.Minute)
	add(st.Extended, 6*start+4*stop+6*stream+2*time.Minute)
	return total
}

// windUpTime is kept free at the end of a test's time, for the last evidence, the clean-up and the report.
func (s settings) windUpTime() time.Duration {
	switch {
	case s.usesLab():
		return 20 * time.Second
	case s.needsCluster():
		return 2 * time.Minute
	}
	return time.Second
}
