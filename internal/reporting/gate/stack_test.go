package gate

import (
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

func onFiles(name string) func(*reports.Report) {
	return func(r *reports.Report) { sample.OnFiles(r, name) }
}

func onOperator(name string) func(*reports.Report) {
	return func(r *reports.Report) { r.Run.Stack, r.Run.Implementation = &reports.Stack{Name: name}, name }
}

func edited(r *reports.Report) {
	sample.OnFiles(r, "keda-http").Run.Stack.Digest = sample.Digest("e")
}

func atEndpoint(r *reports.Report) { r.Run.Stack = nil }

func inVersion2(r *reports.Report) { r.SchemaVersion, r.Run.Stack = 2, nil }

func TestARunCountsOnlyForThePolicysStack(t *testing.T) {
	key := sample.Key(t)
	places := map[string]func(*reports.Report){
		"assay": onOperator("assay"), "other": onOperator("other"), "released": inVersion2, "endpoint": atEndpoint,
		"keda-http": onFiles("keda-http"), "edited": edited, "kserve": onFiles("kserve"), "impostor": onFiles("assay"),
	}
	for fields, counted := range map[string]string{
		"":                 "assay other released endpoint",
		"stack: Assay":     "assay released",
		"stack: other":     "other",
		"stack: KEDA-http": "keda-http edited",
		"stack: keda-http\nstackDigest: " + sample.Digest("F"): "keda-http",
	} {
		policy, err := parsePolicy([]byte("keys: [k]\ndevices: [{name: ascend-910b3, level: runtime}]\n" + fields))
		sample.Must(t, err)
		good := run(key, "good", places[strings.Fields(counted)[0]])
		for name, place := range places {
			t.Run(fields+"/"+name, func(t *testing.T) {
				counts := strings.Contains(counted, name)
				if alone := judged(t, policy, run(key, name, place)); alone.Allowed != counts {
					t.Errorf("its pass should count: %t; got %+v", counts, alone.Rows)
				}
				refuses, use := true, UseCandidate
				if !counts && name != "endpoint" {
					refuses, use = false, UseOtherStack
				}
				beside := judged(t, policy, good, run(key, name, place, failDrain))
				if beside.Allowed == refuses || beside.Reports[1].Use != use {
					t.Errorf("its failure should refuse: %t, with the use %q; got %+v", refuses, use, beside)
				}
			})
		}
	}
}

func TestARefusalNamesTheStackThatRanAndTheOneAskedFor(t *testing.T) {
	policy, kserve := topLevel(), run(sample.Key(t), "a", onFiles("kserve"))
	wantRefusals(t, judged(t, policy, kserve), "kserve 0.15.0 (files ffffffff), and the policy asks for the LLMService")
	policy.Stack = "keda-http"
	wantRefusals(t, judged(t, policy, kserve), "kserve 0.15.0 (files ffffffff), and the policy asks for keda-http")
	policy.Stack = "kserve"
	wantInOutputs(t, judged(t, policy, kserve), "stack kserve", "0.15.0")
}

func TestAFailedAdmissionRefusesAStackOfFilesAtAnyLevel(t *testing.T) {
	key, policy := sample.Key(t), topLevel()
	policy.Stack, policy.Devices[0].Level = "kserve", "integrated"
	unlimited := run(key, "top", onFiles("kserve"), setStatus(reports.CheckScaleAdmission, reports.StatusFailed))
	wantRefusals(t, judged(t, policy, unlimited),
		"FAILED: scale.admission failed", "scale.admission failed in the run top")
}

func TestABaselineIsOfTheSameStack(t *testing.T) {
	key := sample.Key(t)
	for name, c := range map[string]struct {
		before, after func(*reports.Report)
		comparable    bool
	}{
		"edited files":             {onFiles("KEDA-http"), edited, true},
		"other files":              {onFiles("kserve"), onFiles("keda-http"), false},
		"files of the same name":   {onFiles("assay"), onOperator("assay"), false},
		"another operator":         {onOperator("other"), onOperator("assay"), false},
		"a released report":        {inVersion2, onOperator("assay"), true},
		"released, at an endpoint": {inVersion2, atEndpoint, true},
		"an endpoint for files":    {atEndpoint, onFiles("kserve"), false},
	} {
		model := func(r *reports.Report) { r.Baseline = append(r.Baseline, reports.Known("model", "ID", "m", "a test")) }
		earlier, candidate := run(key, "old", model, c.before), run(key, "new", model, c.after)
		_, err := baselines{earlier}.choose(candidate.Report)
		if (err == nil) != c.comparable {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAStacksNameStaysTextInTheDecision(t *testing.T) {
	policy := topLevel()
	policy.Stack = "a" + sample.Hostile
	all := outputs(t, judged(t, policy, run(sample.Key(t), "a", onFiles(sample.Hostile))))
	if strings.ContainsAny(all[0]+all[1], "\x1b\u202e") || strings.Contains(all[1], "<script>") {
		t.Errorf("live text in\n%s\n%s", all[0], all[1])
	}
}
