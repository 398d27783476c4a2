package reports_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

// Go would take the last of two keys in any letter case, and jq the last that matches exactly.
func TestASignedReportThatReadersCouldReadDifferentlyIsMalformed(t *testing.T) {
	for _, c := range []struct{ old, changed, reason string }{
		{`"hardware": false`, `"hardware": true, "Hardware": false`, `unknown field "claim.Hardware"`},
		{`"hardware": false`, `"HARDWARE": false`, `unknown field "claim.HARDWARE"`},
		{`"hardware": false`, `"hardware": true, "hardware": false`, `duplicate field "claim.hardware"`},
		{`"hardware": false`, `"hardware": true, "hard\u0077are": false`, `duplicate field "claim.hardware"`},
		{`"status": "passed"`, `"status": "failed", "status": "passed"`, `duplicate field "checks[0].status"`},
		{`"claim": {`, `"claim": {}, "claim": {`, `duplicate field "claim"`},
		{`"schemaVersion"`, `"SchemaVersion"`, `unknown field "SchemaVersion"`},
	} {
		key, r := sample.Key(t), sample.Simulated()
		dir := sample.Folder(t, r, key)
		content := strings.Replace(sample.Read(t, dir, reports.ReportFile), c.old, c.changed, 1)
		bundle, err := reports.SignStatementOf(r, []byte(content), key)
		sample.Must(t, err)
		sample.Write(t, filepath.Join(dir, reports.ReportFile), content)
		sample.Write(t, filepath.Join(dir, reports.AttestationFile), string(bundle))

		wantRefused(t, dir, key, "malformed: "+c.reason)
		_, err = reports.ReadUnverified(dir)
		sample.WantError(t, err, c.reason)
	}
}

func TestAnAttestationThatReadersCouldReadDifferentlyIsRefused(t *testing.T) {
	key := sample.Key(t)
	dir := sample.Folder(t, sample.Simulated(), key)
	path := filepath.Join(dir, reports.AttestationFile)
	original := sample.Read(t, path)
	var parts struct{ DSSEEnvelope struct{ Payload []byte } }
	sample.Must(t, json.Unmarshal([]byte(original), &parts))

	for _, c := range []struct{ old, changed, reason string }{
		{`"hardware":false`, `"hardware":true,"hardware":false`, "not an in-toto statement"},
		{`"hardware":false`, `"Hardware":true,"hardware":false`, "does not say what report.json says"},
		{`"predicate":`, `"predicate":{},"predicate":`, "not an in-toto statement"},
		{`"predicate":`, `"Predicate":`, "not an in-toto statement"},
	} {
		statement := strings.Replace(string(parts.DSSEEnvelope.Payload), c.old, c.changed, 1)
		bundle, err := reports.SignPayload(t.Context(), []byte(statement), key)
		sample.Must(t, err)
		sample.Write(t, path, string(bundle))
		wantRefused(t, dir, key, c.reason)
	}
	for _, changed := range []string{`"payload":"","payload":`, `"Payload":`} {
		sample.Write(t, path, strings.Replace(original, `"payload":`, changed, 1))
		wantRefused(t, dir, key, "not a Sigstore bundle")
	}
}
