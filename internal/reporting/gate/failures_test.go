package gate

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

const whatWasSeen = "stream-was-cut"

func setStatus(id reports.CheckID, status reports.Status) func(*reports.Report) {
	return func(r *reports.Report) { r.Record(reports.Check{ID: id, Status: status, Message: whatWasSeen}) }
}

var failDrain = setStatus(reports.CheckScaleDrain, reports.StatusFailed)

// run returns an authentic report of a run on hardware, after the changes. It is in no folder.
func run(key *reports.SigningKey, id string, changes ...func(*reports.Report)) *reports.Verified {
	r := sample.Hardware()
	r.Run.ID = id
	for _, change := range changes {
		change(r)
	}
	r.Claim = reports.ComputeClaim(r)
	return &reports.Verified{Report: r, Dir: "reports/" + id, Signer: key.Public()}
}

// topLevel is a policy whose candidate is the operator and the engine of the samples.
func topLevel() *Policy {
	return &Policy{
		Keys:    []string{"unused"},
		Images:  []string{sample.Digest("a"), sample.Digest("c")},
		Devices: []Device{{Name: "ascend-910b3", Level: "scale-to-zero"}},
	}
}

func judged(t *testing.T, policy *Policy, runs ...*reports.Verified) *Decision {
	t.Helper()
	decision := &Decision{}
	sample.Must(t, decision.judge(policy, runs, nil, now))
	return decision
}

// outputs returns the decision as text, as Markdown and as JSON.
func outputs(t *testing.T, decision *Decision) []string {
	var terminal, markdown strings.Builder
	sample.Must(t, decision.WriteText(&terminal))
	sample.Must(t, decision.WriteMarkdown(&markdown))
	data, err := json.Marshal(decision)
	sample.Must(t, err)
	return []string{terminal.String(), markdown.String(), string(data)}
}

func wantInOutputs(t *testing.T, decision *Decision, texts ...string) {
	t.Helper()
	for _, output := range outputs(t, decision) {
		for _, text := range texts {
			if !strings.Contains(output, text) {
				t.Errorf("%q is missing from\n%s", text, output)
			}
		}
	}
}

func TestWhichFailuresRefuseACandidateThatAlsoPassed(t *testing.T) {
	type R = reports.Report
	key := sample.Key(t)
	a, b, c, other := sample.Digest("a"), sample.Digest("b"), sample.Digest("c"), sample.Digest("d")
	operator, engine := reports.Image{Role: "operator", Digest: a}, reports.Image{Role: "engine", Digest: c}
	failsWith := func(images ...reports.Image) func(*R) {
		return func(r *R) {
			failDrain(r)
			r.Images = images
		}
	}
	failsAnd := func(change func(*R)) func(*R) {
		return func(r *R) {
			failDrain(r)
			change(r)
		}
	}
	for _, c := range []struct {
		name    string
		change  func(*R)
		refuses bool
		use     Use
	}{
		{"a core check", failDrain, true, UseCandidate},
		{"an extended check", setStatus("extended.accuracy", reports.StatusFailed), true, UseCandidate},
		{"a vendor's check", setStatus("acme.ecc", reports.StatusFailed), true, UseCandidate},
		{"an error", setStatus(reports.CheckScaleDrain, reports.StatusError), false, UseCandidate},
		{"a partial run", setStatus(reports.CheckScaleDrain, reports.StatusNotRun), false, UseCandidate},
		{"then interrupted", failsAnd(func(r *R) { r.Run.Interrupted = true }), true, UseCandidate},
		{"simulated", failsAnd(func(r *R) { r.Observations.Simulated = true }), true, UseCandidate},
		{"long ago", failsAnd(func(r *R) { r.Run.Ended = now.AddDate(-1, 0, 0) }), true, UseCandidate},
		{"injected", failsAnd(func(r *R) { r.Run.InjectedFaults = []string{"abort"} }), false, UseInjected},
		{"another device", failsAnd(func(r *R) { r.Device = "nvidia-a10" }), false, UseOtherDevice},

		{"before the engine started", failsWith(operator), true, UseCandidate},
		{"known by its platform's digest", failsWith(reports.Image{Role: "operator", Digest: b}), true, UseCandidate},
		{"resolved, and never run", failsWith(reports.Image{Role: "engine", IndexDigest: c}), true, UseCandidate},
		{"only asked for", failsWith(reports.Image{Role: "engine", Reference: "e@" + c}), true, UseCandidate},
		{"an unknown engine", failsWith(operator, reports.Image{Role: "engine", Reference: "e:1"}), true, UseCandidate},
		{"mixed", failsWith(operator, engine, reports.Image{Role: "engine", Digest: other}), true, UseCandidate},
		{"a further role", failsWith(operator, reports.Image{Role: "keda", Digest: other}), true, UseCandidate},
		{"another engine", failsWith(operator, reports.Image{Role: "engine", Digest: other}), false, UseOtherBuild},
		{"another operator", failsWith(engine, reports.Image{Role: "operator", Digest: other}), false, UseOtherBuild},
		{"none of the images", failsWith(reports.Image{Role: "keda", Digest: other}), false, UseOtherBuild},
	} {
		t.Run(c.name, func(t *testing.T) {
			policy, good, bad := topLevel(), run(key, "good"), run(key, "bad", c.change)
			policy.MaxAge = "30d"
			for _, runs := range [][]*reports.Verified{{good, bad}, {bad, good}} {
				decision := judged(t, policy, runs...)
				if use := decision.Reports[slices.Index(runs, bad)].Use; use != c.use {
					t.Errorf("its use is %q, want %q", use, c.use)
				}
				if c.refuses {
					wantRefusals(t, decision, "failed in the run bad: "+whatWasSeen)
				} else {
					wantRefusals(t, decision)
				}
			}
		})
	}
}

func TestATagAlsoCoversRunsOfItsDigestUnderAnotherName(t *testing.T) {
	key, policy := sample.Key(t), topLevel()
	policy.Images = []string{"registry.example/assay/operator:v1"}
	mirrored := run(key, "bad", failDrain, func(r *reports.Report) { r.Images[0].Reference = "mirror.example/op:rc" })
	wantRefusals(t, judged(t, policy, run(key, "good"), mirrored), "scale.drain failed in the run bad")
}

func TestWithNoImageNamedEveryFailureOnTheDeviceCounts(t *testing.T) {
	key, policy := sample.Key(t), topLevel()
	policy.Images = nil
	imageless := run(key, "bad", failDrain, func(r *reports.Report) { r.Images = nil })
	decision := judged(t, policy, run(key, "good"), imageless)
	wantRefusals(t, decision, "scale.drain failed in the run bad")
	wantInOutputs(t, decision, "No image was named for ascend-910b3")
}

func TestAWaivedRunCountsNeitherWay(t *testing.T) {
	key, policy := sample.Key(t), topLevel()
	good, bad := run(key, "good"), run(key, "bad", failDrain)
	policy.Waive = []Waiver{{Run: "bad", Reason: "The node lost power."}, {Run: "gone", Reason: "It was long ago."}}
	decision := judged(t, policy, bad, good)
	wantRefusals(t, decision)
	wantInOutputs(t, decision, "waives the run bad: The node lost power.", "run gone, which is not among these")
	wantRefusals(t, judged(t, policy, bad, good, run(key, "worse", failDrain)), "in the run worse")

	policy.Waive = []Waiver{{Run: "good", Reason: "The wrong model was served."}}
	wantRefusals(t, judged(t, policy, good), "waives every run on this device")

	policy.Measurements = []Bound{{Name: "cold-start", MaxRegression: "20%"}}
	decision = &Decision{}
	sample.Must(t, decision.judge(policy, []*reports.Verified{run(key, "new")}, []*reports.Verified{good}, now))
	wantRefusals(t, decision, "an earlier run that is not waived", "no baseline")
}

func TestAFailureRefusesWhateverElseWasReadAndInAnyOrder(t *testing.T) {
	key, random := sample.Key(t), rand.New(rand.NewPCG(22, 2))
	changes := []func(*reports.Report){
		func(*reports.Report) {},
		failDrain,
		setStatus(reports.CheckScaleOut, reports.StatusError),
		func(r *reports.Report) { r.Run.InjectedFaults = []string{"abort"} },
		func(r *reports.Report) { r.Images[0] = reports.Image{Role: "operator", Digest: sample.Digest("d")} },
		func(r *reports.Report) { r.Images[1].Role = "prewarm" },
		func(r *reports.Report) { r.Images = r.Images[:1] },
		func(r *reports.Report) { r.Device = "nvidia-a10" },
		func(r *reports.Report) { r.Run.Ended = r.Run.Ended.Add(time.Hour) },
	}
	for range 200 {
		runs := []*reports.Verified{run(key, "good"), run(key, "bad", failDrain)}
		for i := range random.IntN(5) {
			runs = append(runs, run(key, fmt.Sprint(i), changes[random.IntN(len(changes))]))
		}
		random.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
		decision := judged(t, topLevel(), runs...)
		wantRefusals(t, decision, "scale.drain failed in the run bad")
		if len(decision.Reports) != len(runs) {
			t.Fatalf("%d reports were read, and the output lists %+v", len(runs), decision.Reports)
		}
	}
}

func TestTheOutputNamesWhatWasReadAndEndsWithWhatWasNotMet(t *testing.T) {
	key, policy := sample.Key(t), topLevel()
	policy.Devices[0].Implementation = "an-operator-with-a-name-that-is-long"
	describe := func(r *reports.Report) {
		r.Baseline = append(r.Baseline,
			reports.Known("model", "engine", "vllm 0.11", "a test"),
			reports.Known("accelerator", "profile", "built-in", "a test"))
	}
	decision := judged(t, policy, run(key, "good", describe), run(key, "bad", failDrain))
	wantInOutputs(t, decision, "reports/good", "reports/bad", "vllm 0.11", "built-in", "scale.drain", whatWasSeen)

	const want = "REFUSED: 2 of 9 requirements not met: " +
		"implementation an-operator-with-a-name-that-is-long on ascend-910b3; " +
		"no failed check on ascend-910b3 (scale.drain failed in the run bad)"
	if got := outputs(t, decision)[0]; !strings.HasSuffix(got, "\n"+want+"\n") {
		t.Errorf("the output does not end with %q:\n%s", want, got)
	}
}

func TestAFailureAndAWaiverStayText(t *testing.T) {
	key, policy := sample.Key(t), topLevel()
	policy.Waive = []Waiver{{Run: sample.Hostile + "2", Reason: sample.Hostile}}
	hostile := run(key, sample.Hostile, func(r *reports.Report) {
		r.Record(reports.Check{ID: "extended." + sample.Hostile, Status: reports.StatusFailed, Message: sample.Hostile})
	})
	all := outputs(t, judged(t, policy, hostile))
	for _, output := range all[:2] {
		if strings.ContainsAny(output, "\x1b\u202e") {
			t.Errorf("raw control characters in %q", output)
		}
	}
	if strings.Contains(all[1], "<script>") {
		t.Errorf("live markup in %q", all[1])
	}
}
