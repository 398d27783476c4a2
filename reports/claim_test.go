package reports_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

func set(id reports.CheckID, status reports.Status) func(*reports.Report) {
	return func(r *reports.Report) { r.Record(reports.Check{ID: id, Status: status}) }
}

// describe spells a claim as its level and the flags that are true.
func describe(c reports.Claim) string {
	words := []string{string(c.Level)}
	for i, on := range []bool{c.Hardware, c.EndToEnd, c.MultiReplica, c.MultiDevice} {
		if on {
			words = append(words, []string{"hardware", "endToEnd", "multiReplica", "multiDevice"}[i])
		}
	}
	return strings.Join(words, " ")
}

func TestClaimRules(t *testing.T) {
	const (
		full       = "scale-to-zero-verified hardware endToEnd multiReplica multiDevice"
		oneDevice  = "scale-to-zero-verified hardware endToEnd multiReplica"
		oneReplica = "scale-to-zero-verified hardware endToEnd"
		noHardware = "scale-to-zero-verified multiReplica"
		lowered    = "integrated hardware multiReplica multiDevice"
	)
	second := func(r *reports.Report) *reports.Replica { return &r.Observations.ServingAtOnce[1] }
	withoutPrewarm := func(id reports.CheckID) func(*reports.Report) {
		return func(r *reports.Report) {
			r.Observations.PrewarmEnabled = false
			set(id, reports.StatusNotApplicable)(r)
		}
	}
	for name, c := range map[string]struct {
		change func(*reports.Report)
		want   string
	}{
		"everything passed":           {func(*reports.Report) {}, full},
		"simulated, despite proofs":   {func(r *reports.Report) { r.Observations.Simulated = true }, noHardware},
		"no device proof":             {func(r *reports.Report) { r.Observations.PhysicalDevice = nil }, noHardware},
		"engine proof with no source": {func(r *reports.Report) { r.Observations.RealEngine.Source = " " }, noHardware},
		"rendering is never hardware": {
			func(r *reports.Report) { r.RequestedLevel = reports.LevelRendering }, "rendering-tested",
		},
		"no more than was requested": {
			func(r *reports.Report) { r.RequestedLevel = reports.LevelIntegrated }, "integrated hardware",
		},
		"an unknown requested level":   {func(r *reports.Report) { r.RequestedLevel = "all" }, "none"},
		"a gap at the bottom":          {set(reports.CheckRenderingMounts, reports.StatusSkipped), "none"},
		"a failed drain":               {set(reports.CheckScaleDrain, reports.StatusFailed), lowered},
		"a failed scale-out":           {set(reports.CheckScaleOut, reports.StatusFailed), "integrated hardware"},
		"a failed check of a vendor's": {set("acme.ecc", reports.StatusFailed), full},
		"a failed extended check":      {set("extended.soak", reports.StatusFailed), full},
		"prewarm off, not applicable":  {withoutPrewarm(reports.CheckScalePrewarm), full},
		"prewarm on, not applicable":   {set(reports.CheckScalePrewarm, reports.StatusNotApplicable), lowered},
		"another check not applicable": {withoutPrewarm(reports.CheckScaleDrain), lowered},
		"interrupted":                  {func(r *reports.Report) { r.Run.Interrupted = true }, lowered},
		"never back at zero":           {func(r *reports.Report) { r.Observations.Lifecycle = []int{0, 1, 2} }, lowered},
		"never above zero":             {func(r *reports.Report) { r.Observations.Lifecycle = []int{0, 0, 0} }, lowered},
		"down by steps":                {func(r *reports.Report) { r.Observations.Lifecycle = []int{0, 1, 2, 1, 0} }, full},
		"one replica": {
			func(r *reports.Report) { r.Observations.ServingAtOnce = r.Observations.ServingAtOnce[:1] }, oneReplica,
		},
		"one pod counted twice":          {func(r *reports.Report) { second(r).Pod = "qwen-0" }, oneReplica},
		"two slices of one device":       {func(r *reports.Report) { second(r).Devices[0].Physical = "4" }, oneDevice},
		"an unknown parent":              {func(r *reports.Report) { second(r).Devices[0].Physical = "" }, oneDevice},
		"a replica with no known device": {func(r *reports.Report) { second(r).Devices = nil }, oneDevice},
		"one ID on two nodes": {func(r *reports.Report) {
			second(r).Devices[0] = reports.AssignedDevice{Node: "node-b", ID: "Ascend910-4", Physical: "4"}
		}, full},
		"a pass beside a failure of the same check": {func(r *reports.Report) {
			r.Checks = append(r.Checks, reports.Check{ID: reports.CheckScaleDrain, Status: reports.StatusFailed})
		}, lowered},
	} {
		r := sample.Hardware()
		c.change(r)
		if got := describe(reports.ComputeClaim(r)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if r.Passed() != (len(r.Shortfalls()) == 0) {
			t.Errorf("%s: Passed is %t with the shortfalls %q", name, r.Passed(), r.Shortfalls())
		}
	}
}

func TestOnlyUsedIntegrationsAreClaimed(t *testing.T) {
	if got := reports.ComputeClaim(sample.Hardware()).Integrations; !slices.Equal(got, []string{"cache/pvc"}) {
		t.Errorf("got %q", got)
	}
}

func TestLosingChecksAlwaysLowersTheClaim(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	levelBelow := map[string]reports.ClaimLevel{
		"rendering": "none", "runtime": "rendering-tested", "integrated": "runtime-tested", "scale": "integrated",
	}
	lost := []reports.Status{"failed", "error", "skipped", "not-applicable", "not-run", "", "PASSED"}
	for range 2000 {
		r := sample.Hardware()
		ids, lowest := reports.CoreChecks(reports.LevelScaleToZero), len(r.Checks)
		random.Shuffle(len(r.Checks), reflect.Swapper(r.Checks))
		for range 1 + random.IntN(4) {
			before, i := strings.Fields(describe(reports.ComputeClaim(r))), random.IntN(len(ids))
			lowest = min(lowest, i)
			status := lost[random.IntN(len(lost))]
			mayNotApply := strings.HasSuffix(string(ids[i]), ".on-device") || ids[i] == reports.CheckIntegratedIsolation
			if random.IntN(3) == 0 || mayNotApply && status == reports.StatusNotApplicable {
				r.Checks = slices.DeleteFunc(r.Checks, func(c reports.Check) bool { return c.ID == ids[i] })
			} else {
				set(ids[i], status)(r)
			}
			claim := reports.ComputeClaim(r)
			group, _, _ := strings.Cut(string(ids[lowest]), ".")
			if claim.Level != levelBelow[group] || claim.EndToEnd || r.Passed() {
				t.Fatalf("without %s the claim is %q", ids[lowest], describe(claim))
			}
			for _, flag := range strings.Fields(describe(claim))[1:] {
				if !slices.Contains(before, flag) {
					t.Fatalf("losing %s raised %s", ids[i], flag)
				}
			}
		}
	}
}

func TestParseLevel(t *testing.T) {
	for _, name := range []string{"scale-to-zero", " Scale-To-Zero\r", "SCALE-TO-ZERO-VERIFIED"} {
		if level, err := reports.ParseLevel(name); level != reports.LevelScaleToZero {
			t.Errorf("%q gave %q, %v", name, level, err)
		}
	}
	for _, name := range []string{"", "none", "scale"} {
		_, err := reports.ParseLevel(name)
		sample.WantError(t, err, "rendering, runtime, integrated, scale-to-zero")
	}
}
