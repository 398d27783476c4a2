//go:build lab

package labtest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/reports"
)

// labWeights returns a folder for -weights that holds the lab's model, as `make setup` downloaded it.
func labWeights(t testing.TB) string {
	t.Helper()
	if !engines.Model.Cached() {
		t.Fatalf("the model %s is not in Assay's cache; run `make setup`", engines.Model.ID)
	}
	cached, err := engines.Model.Dir()
	must(t, err)
	dir := t.TempDir()
	for _, file := range engines.Model.Files {
		must(t, os.Symlink(filepath.Join(cached, file.Name), filepath.Join(dir, file.Name)))
	}
	return dir
}

// labWeightsRevision is the revision of [labWeights], from the checksums that are pinned for the model.
func labWeightsRevision() string {
	var sums []byte
	for _, file := range engines.Model.Files {
		sums = fmt.Appendf(sums, "%s  %s\n", file.Checksum, file.Name)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(sums))
}

func baselineValue(report *reports.Report, key string) string {
	for _, item := range report.Baseline {
		if item.Key() == key {
			return item.Value
		}
	}
	return ""
}

func wantModel(t *testing.T, report *reports.Report, id, revision string) {
	t.Helper()
	gotID, gotRevision := baselineValue(report, "model/ID"), baselineValue(report, "model/revision")
	if gotID != id || gotRevision != revision {
		t.Errorf("the model is %s at %s, want %s at %s", gotID, gotRevision, id, revision)
	}
}

// withoutHub fails the test if a run asks the hub. The run's cache has everything but the model, so it would have to.
func withoutHub(t *testing.T) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the hub was asked for %s", r.URL)
		http.NotFound(w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv(hub.EnvHuggingFace, server.URL)
	ownCache(t, "models")
}

func TestARealEngineServesAFolderWithNoHub(t *testing.T) {
	dir := labWeights(t)
	withoutHub(t)
	report := runLeavingNothing(t, "--device=ascend", "--engine=llama.cpp", "--weights="+dir)
	wantTopLevel(t, report, 2)
	wantModel(t, report, "pvc://weights", labWeightsRevision())
	wantNoDisks(t)
	if engine := baselineValue(report, "model/engine"); engine != "llamacpp" {
		t.Errorf("the engine was %q", engine)
	}
	untested := strings.Join(report.Untested, "\n")
	if !strings.Contains(untested, "downloading the weights from a hub") || strings.Contains(untested, "lab's own copy") {
		t.Errorf("the report does not say that no hub was used:\n%s", untested)
	}
}

// withModel writes a profile that is a built-in one with a patch to its service, and returns the folder.
func withModel(t *testing.T, builtIn, service string) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "profile.yaml"), []byte("extends: "+builtIn+"\nname: no-hub\n"), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "service.yaml"), []byte(service), 0o644))
	return dir
}

// The stub does not start without its weights. The claim's volume is bound to the node of the first pod that mounts it.
func TestAProfileWithAClaimEarnsTheTopLevelOnSeveralNodes(t *testing.T) {
	profile := withModel(t, "nvidia-a10",
		"spec: {model: {source: {uri: pvc://models/qwen, revision: null}}, cache: {strategy: None, prewarm: null}}")
	report := runLeavingNothing(t, "--device="+profile, "--lab-nodes=3")
	wantTopLevel(t, report, 2)
	wantHosts(t, report, 1)
	sums := fmt.Sprintf("%x  simulated.safetensors\n", sha256.Sum256(make([]byte, 2<<20)))
	wantModel(t, report, "pvc://models/qwen", fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(sums))))
}

func TestAProfileWithAnImageEarnsTheTopLevel(t *testing.T) {
	profile := withModel(t, "ascend-910b3",
		"spec: {model: {source: {uri: 'oci://assay.invalid/qwen@sha256:"+strings.Repeat("0", 64)+"'}}}")
	report := runLeavingNothing(t, "--device="+profile)
	wantTopLevel(t, report, 2)
	id := baselineValue(report, "model/ID")
	_, digest, _ := strings.Cut(id, "/assay/simulated-model:lab@")
	if revision := baselineValue(report, "model/revision"); digest == "" || revision != digest {
		t.Errorf("the model is %s at %s, want the lab's stand-in at its digest", id, revision)
	}
	if check := report.Check(reports.CheckScalePrewarm); check.Status != reports.StatusPassed {
		t.Errorf("%s is %s: %s", check.ID, check.Status, check.Message)
	}
}
