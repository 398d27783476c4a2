package main

import (
	"path/filepath"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
)

func TestEveryCommandThatReadsAReportNamesItsStack(t *testing.T) {
	const label = "kserve 0.15.0 (files ffffffff)"
	key, r := sample.Key(t), sample.OnFiles(sample.Hardware(), "kserve")
	public, files, ours := key.PublicPath(), sample.Folder(t, r, key), sample.Folder(t, sample.Hardware(), key)
	wantExit(t, []string{"verify", files, "--key", public}, 0, label)
	wantExit(t, []string{"verify", files, "--key", public, "--json"}, 0, `"name": "kserve"`, sample.Digest("f"))
	wantExit(t, []string{"matrix", files, ours, "--key", public, "--markdown"}, 0, label, "assay v1.2.0")
	wantExit(t, []string{"diff", ours, files}, 0, "DIFFERENT STACKS", label)

	policy := writePolicy(t, public, "integrated")
	wantExit(t, []string{"gate", files, "--policy", policy, "--markdown"}, 1, label, "other stack")
	named := filepath.Join(t.TempDir(), "policy.yaml")
	sample.Write(t, named, "stack: kserve\n"+sample.Read(t, policy))
	wantExit(t, []string{"gate", files, ours, "--policy", named, "--markdown"}, 0, "ALLOWED", label, "other stack")
	wantExit(t, []string{"gate", ours, "--policy", named}, 1, "REFUSED")
}
