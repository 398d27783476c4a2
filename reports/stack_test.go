package reports_test

import (
	"encoding/base64"
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

func TestAStackOfFilesIsJudgedByTheSameRules(t *testing.T) {
	key := sample.Key(t)
	for status, want := range map[reports.Status]string{
		reports.StatusPassed:        "scale-to-zero-verified hardware endToEnd multiReplica multiDevice",
		reports.StatusFailed:        "integrated hardware multiReplica multiDevice",
		reports.StatusNotApplicable: "integrated hardware multiReplica multiDevice",
	} {
		r := sample.OnFiles(sample.Hardware(), "keda-http")
		set(reports.CheckScaleAdmission, status)(r)
		verified, err := reports.Verify(sample.Folder(t, r, key), key.Public())
		sample.Must(t, err)
		got := describe(verified.Claim)
		if got != want || verified.Passed() != (status == reports.StatusPassed) || verified.Stack() != *r.Run.Stack {
			t.Errorf("with admission %s: %q on %s", status, got, verified.Stack())
		}
	}
}

func TestTheStatementNamesTheStack(t *testing.T) {
	dir := sample.Folder(t, sample.OnFiles(sample.Hardware(), "kserve"), sample.Key(t))
	var bundle struct{ DSSEEnvelope struct{ Payload string } }
	sample.Must(t, json.Unmarshal([]byte(sample.Read(t, dir, reports.AttestationFile)), &bundle))
	statement, err := base64.StdEncoding.DecodeString(bundle.DSSEEnvelope.Payload)
	sample.Must(t, err)
	wantIn(t, string(statement), `"stack":"kserve"`, `"stackDigest":"`+sample.Digest("f"))
}

func TestOnlyAReleasedReportTakesItsStackFromItsImplementation(t *testing.T) {
	for _, dir := range []string{fixture, countersFixture} {
		r, err := reports.ReadUnverified(dir)
		sample.Must(t, err)
		if r.Stack() != (reports.Stack{Name: "assay"}) {
			t.Errorf("%s has %+v", dir, r.Stack())
		}
	}
	if got := sample.Endpoint().Stack(); got != (reports.Stack{}) {
		t.Errorf("a run at an endpoint has %+v", got)
	}
}

func TestAReleasedVersionHasNoStartOfACheck(t *testing.T) {
	key, r := sample.Key(t), sample.Endpoint()
	dir := sample.Folder(t, r, key)
	r.SchemaVersion, r.Checks[0].Started = 2, sample.Started
	sample.Must(t, reports.Seal(dir, r, key))
	wantRefused(t, dir, key, "a check's start needs schemaVersion 3")
}

func TestASignatureDoesNotExcuseAnAmbiguousStack(t *testing.T) {
	key := sample.Key(t)
	for reason, forge := range map[string]func(*reports.Report){
		"has no name":                func(r *reports.Report) { r.Run.Stack.Name = " " },
		"malformed digest":           func(r *reports.Report) { r.Run.Stack.Digest = "abc" },
		"yet has the implementation": func(r *reports.Report) { r.Run.Implementation = "assay" },
		"is not the implementation":  func(r *reports.Report) { r.Run.Stack.Digest = "" },
		"needs schemaVersion 3":      func(r *reports.Report) { r.SchemaVersion = 2 },
	} {
		r := sample.OnFiles(sample.Hardware(), "kserve")
		dir := sample.Folder(t, r, key)
		forge(r)
		sample.Must(t, reports.Seal(dir, r, key))
		t.Run(reason, func(t *testing.T) { wantRefused(t, dir, key, reason) })
	}
}

func TestADiagnosisOnAStackOfFilesPointsToThatStacksOwnParts(t *testing.T) {
	logs := []string{
		"evidence/logs/operator/add-on-1/operator.log",
		"evidence/logs/interceptor/front-1/interceptor.log",
		"evidence/logs/scaler/scaler-1/scaler.log",
	}
	applied := []string{"evidence/manifests/model/deployment.yaml", "evidence/manifests/model/scaledobject.yaml"}
	strangers := []string{sample.Log, "evidence/logs/device-plugin/p/p.log", "evidence/manifests/other/deployment.yaml"}
	r, dir := sample.OnFiles(sample.Hardware(), "keda-http"), t.TempDir()
	for _, path := range slices.Concat(logs, applied, strangers) {
		sample.Write(t, filepath.Join(dir, path), "made up")
	}
	r.Record(undrained)
	r.Record(reports.Check{ID: reports.CheckScaleAdmission, Status: reports.StatusFailed, Evidence: applied})
	sample.Must(t, view.Finish(dir, r, sample.Key(t)))

	drain, admission := r.Diagnoses()[0], r.Diagnoses()[1]
	wantIn(t, drain.Cause, "stack's templates", "preStop hook")
	wantIn(t, admission.Cause, "no limit on the requests that it holds")
	slices.Sort(logs)
	if !slices.Equal(admission.Logs, logs) || !slices.Equal(admission.Manifests, applied) {
		t.Errorf("got the logs %q and the manifests %q", admission.Logs, admission.Manifests)
	}
}
