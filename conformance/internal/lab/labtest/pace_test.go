//go:build lab

package labtest

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/reports"
)

// runAtPace runs the core checks and some more on the 910B3's profile, whose context has 2,048 tokens. A request has
// the profile's own two minutes. A drain has the 30 s of any simulation.
func runAtPace(t *testing.T, tokenDelay, stalls string, extended []string, flags ...string) *reports.Report {
	t.Helper()
	env := fmt.Sprintf("    env: [{name: STUB_TOKEN_DELAY, value: %q}, {name: STUB_STALLS, value: %q}]\n",
		tokenDelay, stalls)
	profile := editedProfile(t, "ascend-910b3", "    port: {", env+"    port: {")
	checks := extended
	for _, id := range reports.CoreChecks(reports.LevelScaleToZero) {
		checks = append(checks, string(id))
	}
	run, dir := startRun(t, append(flags, "--level=scale-to-zero", "--device="+profile, "--simulated-limit=2m",
		"--extended", "--only="+strings.Join(checks, ","))...)
	t.Log(run.exits(0))

	report := verified(t, dir)
	wantTopLevel(t, report, 2)
	for _, id := range checks {
		NewWithT(t).Expect(report.Check(reports.CheckID(id)).Status).To(Equal(reports.StatusPassed), id)
	}
	return report
}

func TestAnEngineOfThreeTokensASecondThatStalls(t *testing.T) {
	t.Parallel() // it mostly waits, so the long stream on a real model runs beside it
	report := runAtPace(t, "333ms", "2:15s,17:15s,258:15s", []string{"extended.backend-killed", "extended.bad-backend"})
	wantDeviceProof(t, report, 2)
	// A quarter of the drain timeout, at this speed.
	NewWithT(t).Expect(report.Check(reports.CheckScaleDrain).Message).To(MatchRegexp(`a stream of 2\d chunks`))
}

func TestAnEngineOfAThousandTokensASecond(t *testing.T) {
	g := NewWithT(t)
	report := runAtPace(t, "1ms", "", []string{
		"extended.gateway-restart", "extended.backend-killed", "extended.bad-backend", "extended.node-drain",
		"extended.yield",
	}, "--measure", "--samples=1")
	g.Expect(report.Check(reports.CheckScaleDrain).Message).To(MatchRegexp(`a stream of 20\d\d chunks`))
	g.Expect(report.Measurements).To(HaveLen(9))
}
