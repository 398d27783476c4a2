package matrix

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

type edit func(*reports.Report)

// made returns a hardware run of vLLM that passed, with the edits.
func made(edits ...edit) *reports.Report {
	r := sample.Hardware()
	engine("vllm 0.25.1")(r)
	for _, change := range edits {
		change(r)
	}
	return r
}

func item(group, name, value string) edit {
	return func(r *reports.Report) {
		same := func(item reports.BaselineItem) bool { return item.Key() == group+"/"+name }
		r.Baseline = append(slices.DeleteFunc(r.Baseline, same), reports.Known(group, name, value, "a test"))
	}
}

func engine(name string) edit { return item("model", "engine", name) }

func status(id reports.CheckID, status reports.Status) edit {
	return func(r *reports.Report) { r.Record(reports.Check{ID: id, Status: status}) }
}

func fails(id reports.CheckID) edit { return status(id, reports.StatusFailed) }
func onFiles(name string) edit      { return func(r *reports.Report) { sample.OnFiles(r, name) } }
func simulated(r *reports.Report)   { r.Observations.Simulated = true }

func neverStarted(r *reports.Report) { r.Checks, r.Run.Error = nil, "no cluster answered" }

func runtimeOnly(r *reports.Report) {
	r.RequestedLevel = reports.LevelRuntime
	r.Checks = r.Checks[:len(reports.CoreChecks(reports.LevelRuntime))]
}

// matrixOf signs the runs as if they were made on one day after another, and gives simulated ones rows too.
func matrixOf(t *testing.T, runs ...*reports.Report) *Matrix {
	t.Helper()
	key := sample.Key(t)
	var sources []Source
	for day, r := range runs {
		r.Run.Ended = r.Run.Ended.Add(time.Duration(day) * 24 * time.Hour)
		dir := sample.Folder(t, r, key)
		sources = append(sources, Source{Name: dir, Dir: dir})
	}
	m, err := New(sources, Options{Keys: []*reports.PublicKey{key.Public()}, Simulated: true})
	sample.Must(t, err)
	return m
}

func markdownOf(t *testing.T, m *Matrix) string {
	var out strings.Builder
	sample.Must(t, m.WriteMarkdown(&out))
	return out.String()
}

// wantInOrder ignores padding.
func wantInOrder(t *testing.T, output string, wanted ...string) {
	t.Helper()
	rest := strings.Join(strings.Fields(output), " ")
	for _, want := range wanted {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order in\n%s", want, output)
		}
	}
}

func TestWhichRunARowShows(t *testing.T) {
	const top, drainFailed = "scale-to-zero-verified", "integrated (FAILED: scale.drain failed"
	drain, partial := fails(reports.CheckScaleDrain), status(reports.CheckScaleOut, reports.StatusNotRun)
	for name, c := range map[string]struct {
		runs        []*reports.Report
		level, date string
	}{
		"a newer engine":              {[]*reports.Report{made(), made(engine("vllm 0.26"))}, top, "16"},
		"a failure after a pass":      {[]*reports.Report{made(), made(drain)}, drainFailed + ")", "16"},
		"a pass after a failure":      {[]*reports.Report{made(drain), made()}, top + " (1 other run failed)", "16"},
		"a smaller pass after a pass": {[]*reports.Report{made(), made(runtimeOnly), made(partial)}, top, "15"},
		"a smaller pass after a failure": {
			[]*reports.Report{made(drain), made(runtimeOnly), made(partial)}, drainFailed + ")", "15",
		},
		"a pass without the check that failed": {
			[]*reports.Report{made(fails("acme.ecc")), made()}, top + " (FAILED: acme.ecc failed)", "15",
		},
		"an engine that no longer answers": {
			[]*reports.Report{made(), made(engine(""), runtimeOnly, fails(reports.CheckRuntimeServes))},
			"rendering-tested (FAILED: runtime.serves failed)", "16",
		},
		"a run that never started": {[]*reports.Report{made(), made(neverStarted)}, top, "15"},
	} {
		t.Run(name, func(t *testing.T) {
			m := matrixOf(t, c.runs...)
			if len(m.Rows) != 1 || 1+len(m.Rows[0].Others)+len(m.NeverStarted) != len(c.runs) {
				t.Fatalf("want one row, and no run lost:\n%s", markdownOf(t, m))
			}
			wantInOrder(t, markdownOf(t, m), "| "+c.level+" | 24.10 | 2026-01-"+c.date)
		})
	}
}

func TestEachDeviceEngineAndStackHasARow(t *testing.T) {
	derived := made(item("accelerator", "profile", "derived from nvidia-a10"))
	derived.Device = "nvidia-tesla-t4"
	m := matrixOf(t, derived, made(onFiles("x|<b>")), made(onFiles("keda-http"), fails(reports.CheckScaleAdmission)),
		made(fails(reports.CheckScaleDrain)), made(), made(simulated), made(engine("sglang 0.5")), sample.Endpoint(),
		made(neverStarted))
	wantInOrder(t, markdownOf(t, m),
		"SIMULATED",
		"| no stack | hardware | runtime-tested |",
		"| ascend-910b3 | sglang 0.5 | assay v1.2.0 | hardware | scale-to-zero-verified |",
		"| ascend-910b3 | vllm 0.25.1 | assay v1.2.0 | hardware | scale-to-zero-verified (1 other run failed) |",
		"| ascend-910b3 | vllm 0.25.1 | assay v1.2.0 | simulated | scale-to-zero-verified |",
		"| keda-http 0.15.0 (files ffffffff) | hardware | integrated (FAILED: scale.admission failed) |",
		`| x\|\<b\> 0.15.0 (files ffffffff) | hardware | scale-to-zero-verified |`,
		"| nvidia-tesla-t4 (derived) |",
		"Other runs that failed", "| 2026-01-18 | FAILED: scale.drain failed |",
		"Runs that never started", "no cluster answered")
	var terminal strings.Builder
	sample.Must(t, m.WriteText(&terminal))
	wantInOrder(t, terminal.String(), "│ 7 │ nvidia-tesla-t4", "│ 7 │ 24.10 │ 2026-01-15 │")
	for line := range strings.SplitSeq(terminal.String(), "\n") {
		if utf8.RuneCountInString(line) > 120 {
			t.Errorf("this line is too wide: %s", line)
		}
	}
	if strings.Contains(terminal.String()+markdownOf(t, m), "TestEachDevice") {
		t.Error("the matrix names a local folder")
	}
}

func TestWhatHasNoRow(t *testing.T) {
	key, injected := sample.Key(t), made()
	injected.Run.InjectedFaults = []string{"abort"}
	m, err := New([]Source{
		{Name: "stranger", Dir: sample.Folder(t, made(), sample.Key(t))},
		{Name: "injected", Dir: sample.Folder(t, injected, key)},
		{Name: "damaged", Damage: &reports.NotAuthenticError{Problems: []string{"cut short"}}},
		{Name: "simulated", Dir: sample.Folder(t, made(simulated), key)},
		{Name: "once", Dir: sample.Folder(t, made(), key)},
		{Name: "twice", Dir: sample.Folder(t, made(), key)},
	}, Options{Keys: []*reports.PublicKey{key.Public()}})
	sample.Must(t, err)
	if len(m.Rows) != 1 || m.Rows[0].Report != "once" || len(m.Rows[0].Others) != 0 || len(m.Runs) != 2 {
		t.Errorf("want one row of one run, and the simulated run among the runs: %+v", m)
	}
	wantInOrder(t, markdownOf(t, m), "injected faults: 3", "Simulated runs left out: 1",
		"stranger", "not signed by the key", "faults were injected: abort", "cut short")
}

func TestOlderHardwareClaimsAreSetApart(t *testing.T) {
	const stored = "../../../reports/testdata/"
	for dir, want := range map[string][]string{
		"v1-hardware/report":     {"was not shown on the device", "hardware (version 1)"},
		"v2-hardware/open-files": {"rests on an open device file", "hardware (no load seen)"},
		"v2-hardware/counters":   nil,
	} {
		set, _, _ := strings.Cut(dir, "/")
		key, err := reports.LoadPublicKey(stored + set + "/assay.pub")
		sample.Must(t, err)
		m, err := New([]Source{{Dir: stored + dir}}, Options{Keys: []*reports.PublicKey{key}})
		sample.Must(t, err)
		data, err := json.Marshal(m)
		sample.Must(t, err)
		index := sample.Read(t, siteOf(t, m), IndexFile)
		wantInOrder(t, markdownOf(t, m), want...)
		wantInOrder(t, index, want...)
		older := want != nil
		if strings.Contains(string(data), `"remark"`) != older || strings.Contains(index, `"status passed"`) == older {
			t.Errorf("%s should have a remark, and not be green, only if no load was seen", dir)
		}
	}
}

func TestARowHasItsHeadlineFigures(t *testing.T) {
	measured, untimed := sample.Measured(), made(onFiles("b"))
	item("model", "ID", "hf://qwen")(measured)
	untimed.Timings = nil
	wantInOrder(t, markdownOf(t, matrixOf(t, measured, made(onFiles("a")), untimed)),
		"| hf://qwen | cold start 5.00 s, first token 42.0 ms, 348 tokens/s at concurrency 4 |",
		"| cold start 5.00 s (one sample) |", "| not measured |")
}

func TestDevicesThatWereShownDifferFromThoseAskedFor(t *testing.T) {
	failed := sample.Spanning()
	item("service", "devices per replica", "4")(failed)
	fails(reports.CheckRuntimeOnDevice)(failed)
	wantInOrder(t, markdownOf(t, matrixOf(t, sample.Spanning())), "| ascend-910b3 (2 per replica) |")
	wantInOrder(t, markdownOf(t, matrixOf(t, failed)), "| ascend-910b3 (4 per replica asked for, not shown) |")
}
