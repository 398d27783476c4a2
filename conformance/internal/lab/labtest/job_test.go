//go:build lab

package labtest

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/release"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/reports"
)

// TestAReleaseRunsAsAJob takes the steps of docs/validate/install.md, with the Job's own image and role.
func TestAReleaseRunsAsAJob(t *testing.T) {
	work := t.TempDir()
	dist, job := filepath.Join(work, "dist"), filepath.Join(work, "job")
	must(t, release.Release{
		Source: "../../../..", Version: "v0.0.0-dev", Platforms: []release.Platform{{OS: "linux", Arch: runtime.GOARCH}},
		Progress: func(string) {},
	}.Build(t.Context(), dist))
	c := startCluster(t, "nvidia", lab.Config{Candidate: filepath.Join(dist, release.ImageLayout)})
	must(t, release.Push(t.Context(), dist, c.registry+"/release", io.Discard))

	must(t, os.CopyFS(job, os.DirFS("../../../job")))
	kustomization, err := os.ReadFile(filepath.Join(job, "kustomization.yaml"))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(job, "kustomization.yaml"),
		append(kustomization, "    newName: localhost:5000/release/assay\n"...), 0o644))
	program, err := programs.Find("kubectl")
	must(t, err)
	kubectl := func(args ...string) []byte {
		t.Helper()
		out, err := programs.Output(exec.CommandContext(t.Context(), program,
			append([]string{"--kubeconfig=" + c.kubeconfig, "--cache-dir=" + work, "--namespace=assay-job"}, args...)...))
		must(t, err)
		return out
	}
	start(t, "keygen", "--out", work).exits(0)
	kubectl("apply", "-k", job)
	kubectl("create", "secret", "generic", "assay-key", "--from-file="+filepath.Join(work, reports.PrivateKeyFile))
	kubectl("wait", "job/assay", "--for=jsonpath={.status.ready}=1", "--timeout=3m")
	t.Logf("%s", kubectl("logs", "--follow", "job/assay"))
	kubectl("wait", "job/assay", "--for=condition=Complete", "--timeout=1m")

	unpack := exec.Command("tar", "-x", "-C", job)
	unpack.Stdin = bytes.NewReader(kubectl("exec", "deploy/assay-reports", "--", "/assay-export", "tar",
		"/work/assay-reports"))
	_, err = programs.Output(unpack)
	must(t, err)
	fetched, _ := filepath.Glob(filepath.Join(job, "nvidia-*"))
	if len(fetched) != 1 {
		t.Fatalf("fetched %q, want one report", fetched)
	}
	key, err := reports.LoadPublicKey(filepath.Join(work, reports.PublicKeyFile))
	must(t, err)
	result, err := reports.Verify(fetched[0], key)
	must(t, err)
	wantTopLevel(t, result.Report, 2)
	if used := result.Claim.Integrations; !slices.Contains(used, "scaler/external-push") {
		t.Errorf("integrations %q: the Job's role hid the scaler mode", used)
	}
	final, _ := filepath.Glob(filepath.Join(fetched[0], "evidence/final/*"))
	for _, file := range final {
		if text, _ := os.ReadFile(file); bytes.HasPrefix(text, []byte("# not read")) {
			t.Errorf("the Job's role hid evidence: %s", text)
		}
	}
}
