package reports_test

import (
	"encoding/xml"
	"html"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

// evidenceOfARun has the backends model-a1 and model-a12, of which a check of the main service saw both, and the
// backend model-old and another service, which it did not see.
var evidenceOfARun = []string{
	"logs/backend/model-a1/engine.log", "logs/backend/model-a12/engine.log", "logs/backend/model-old/engine.log",
	"logs/engine/engine/engine.log", "logs/gateway/model-gateway-x/gateway.log", "logs/keda/keda-1/keda.log",
	"manifests/model/runtime.yaml", "manifests/model/service.yaml", "manifests/other/runtime.yaml", "cluster/events.txt",
}

// failing finishes a hardware run in which one check of the main service went wrong, and returns its folder.
func failing(t *testing.T, check reports.Check) (*reports.Report, string) {
	r, dir := sample.Hardware(), t.TempDir()
	check.Evidence = []string{"evidence/manifests/model/runtime.yaml", "evidence/manifests/model/service.yaml"}
	for _, pod := range []string{"model-a1", "model-a12", "model-gateway-x", "model-pending"} {
		check.Evidence = append(check.Evidence, "evidence/pods/"+string(check.ID)+"/"+pod+".yaml")
	}
	for _, path := range check.Evidence {
		sample.Write(t, filepath.Join(dir, path), "made up")
	}
	for _, path := range evidenceOfARun {
		sample.Write(t, filepath.Join(dir, reports.EvidenceDir, path), "made up")
	}
	sample.Write(t, filepath.Join(dir, "evidence/logs/backend/model-a12/silent.log"), "")
	r.Record(check)
	sample.Must(t, view.Finish(dir, r, sample.Key(t)))
	return r, dir
}

var undrained = reports.Check{
	ID: reports.CheckScaleDrain, Status: reports.StatusFailed,
	Message: "the stream did not survive the termination of model-a1: the engine aborted the request after 9 chunks",
}

func TestEveryViewOfAFailureSaysWhatWasSeenItsCauseAndWhereToLook(t *testing.T) {
	r, dir := failing(t, undrained)
	var terminal strings.Builder
	sample.Must(t, view.WriteSummary(&terminal, r, dir))
	var junit struct {
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	sample.Must(t, xml.Unmarshal([]byte(sample.Read(t, dir, reports.JUnitFile)), &junit))
	page, _, _ := strings.Cut(html.UnescapeString(sample.Read(t, dir, reports.HTMLFile)), `<section id="figures">`)
	markdown, _, _ := strings.Cut(sample.Read(t, dir, reports.MarkdownFile), "### The claim")

	for name, c := range map[string]struct{ view, folder string }{
		"terminal": {terminal.String(), dir + "/"}, "page": {page, `href="./`}, "Markdown": {markdown, ""},
		"JUnit's check": {junit.Failures[0], ""}, "JUnit's claim": {junit.Failures[1], ""},
	} {
		t.Run(name, func(t *testing.T) {
			wantIn(t, c.view, undrained.Message, "Likely cause", "Set lifecycle.preStopDrain",
				c.folder+"evidence/logs/backend/model-a1/engine.log",
				c.folder+"evidence/pods/scale.drain/model-a1.yaml",
				c.folder+"evidence/manifests/model/runtime.yaml")
			for _, stranger := range []string{"model-a12", "model-old", "logs/engine", "manifests/other"} {
				if strings.Contains(c.view, stranger) {
					t.Errorf("it points to %s", stranger)
				}
			}
		})
	}
}

func TestTheLogsAreThoseOfThePodsThatTheCheckSaw(t *testing.T) {
	for message, want := range map[string][]string{
		"degenerate output of the engine":     {"backend/model-a1/engine.log", "backend/model-a12/engine.log"},
		"the pod model-a12 is OOMKilled":      {"backend/model-a12/engine.log", "backend/model-a12/silent.log"},
		"the pod engine is not scheduled":     {"engine/engine/engine.log"},
		"model-pending has ImagePullBackOff":  nil,
		"the backend is scaled to 1 for good": {"gateway/model-gateway-x/gateway.log", "keda/keda-1/keda.log"},
	} {
		r, _ := failing(t, reports.Check{ID: reports.CheckScaleIdle, Status: reports.StatusFailed, Message: message})
		d := r.Diagnoses()[0]
		for i := range want {
			want[i] = "evidence/logs/" + want[i]
		}
		if !slices.Equal(d.Logs, want) {
			t.Errorf("%s: got %q, want %q", message, d.Logs, want)
		}
		if want == nil && d.Manifests[0] != "evidence/pods/scale.idle/model-pending.yaml" {
			t.Errorf("a pod with no log has the manifests %q", d.Manifests)
		}
	}
}

func TestTheMessageChoosesAmongTheCausesOfACheck(t *testing.T) {
	idle := sample.Hardware().Observations
	serving("qwen-1", load(0))(&idle)
	for _, c := range []struct {
		id            reports.CheckID
		message, want string
	}{
		{reports.CheckScaleOut, "the backend is scaled to 1", "did not add a replica"},
		{reports.CheckScaleOut, "3 replicas run, expected at most 2", "past the service's maximum"},
		{reports.CheckScaleOut, idle.CheckUse(idle.DeviceUses[2]).Error(), "did not compute on the device"},
		{reports.CheckScaleOut, "the pod a-1 is not scheduled: no device", "No node can take"},
		{reports.CheckScaleRelease, "the memory of the device 4 was not freed", "memory stayed in use"},
		{reports.CheckScaleRelease, "the health of the device 4 went from OK to Alarm", "reported a fault"},
		{reports.CheckScaleRelease, "4 could not be allocated again: 1 unhealthy", "did not offer the device"},
		{reports.CheckRuntimeServes, "degenerate output: stayed idle", "wrong numbers"},
		{reports.CheckScaleRelease, "4 was not freed; another workload may be the cause", "Another workload"},
		{reports.CheckIntegratedIsolation, "the pod sees another device", "disagree on which device"},
		{reports.CheckScaleCold, "ImagePullBackOff", "cannot pull the image"},
		{reports.CheckScaleActivationFailure, "ImagePullBackOff", "past the activation timeout"},
		{"extended.accuracy", "token 3 differs", "other numbers than the reference"},
	} {
		r := sample.Hardware()
		r.Record(reports.Check{ID: c.id, Status: reports.StatusFailed, Message: c.message})
		if got := r.Diagnoses()[0].Cause; !strings.Contains(got, c.want) {
			t.Errorf("%s, %q: got %q, want %q", c.id, c.message, got, c.want)
		}
	}
}

func TestChecksThatCouldNotRunAreListedUnderTheirCause(t *testing.T) {
	r := sample.Hardware()
	custom := reports.Check{ID: "acme.ecc", Status: reports.StatusFailed, Message: "OOMKilled"}
	r.Checks = slices.Insert(r.Checks, 0, custom)
	wrong := func(id reports.CheckID, status reports.Status, message string) {
		r.Record(reports.Check{ID: id, Status: status, Message: message})
	}
	wrong(reports.CheckScaleIdle, reports.StatusFailed, "awake")
	wrong(reports.CheckScaleCold, reports.StatusError, "not run, because it never scaled to zero; see scale.idle")
	wrong(reports.CheckScaleOut, reports.StatusError, "not run, because of a loop; see scale.out")
	got := r.Diagnoses()
	if len(got) != 3 || !slices.Equal(got[0].Blocked, []reports.CheckID{reports.CheckScaleCold}) {
		t.Fatalf("got %+v", got)
	}
	if !strings.Contains(got[1].Cause, "could not look") || got[2].ID != "acme.ecc" || got[2].Cause != "" {
		t.Errorf("want an error with no blame on the device, and a vendor's check last with no guess: %+v", got[1:])
	}
}

func TestAFailedExtendedCheckFailsThePageAndIsExplained(t *testing.T) {
	_, dir := failing(t, reports.Check{ID: "extended.accuracy", Status: reports.StatusFailed, Message: "it differs"})
	top, _, _ := strings.Cut(sample.Read(t, dir, reports.HTMLFile), `<section id="figures">`)
	wantIn(t, top, ">Failed<", "failed the check extended.accuracy", "it differs", "Likely cause")
}

// wantIn looks for each of wanted in a view, whatever its padding.
func wantIn(t *testing.T, view string, wanted ...string) {
	t.Helper()
	view = strings.Join(strings.Fields(view), " ")
	for _, want := range wanted {
		if !strings.Contains(view, want) {
			t.Errorf("%q is missing", want)
		}
	}
}

func TestTheCheckThatFailedFirstIsExplainedFirst(t *testing.T) {
	r, began := reports.New("device", reports.LevelScaleToZero), time.Now()
	r.Record(reports.Check{ID: reports.CheckScaleCold, Status: reports.StatusFailed, Started: began, Duration: 60})
	r.Record(reports.Check{
		ID: reports.CheckScaleAdmission, Status: reports.StatusFailed, Started: began.Add(time.Second), Duration: 5,
	})
	if first := r.Diagnoses()[0].ID; first != reports.CheckScaleAdmission {
		t.Errorf("the first is %s", first)
	}
}
