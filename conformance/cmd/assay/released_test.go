package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/onsi/gomega"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-project/assay/conformance/internal/harness/accuracy"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// These folders hold what each release made and accepted. No file in them is ever changed: if a test here fails, the
// code is wrong. The private key of e2f78e6 signs nothing but tests.
const (
	released        = "testdata/e2f78e6"
	released59ec754 = "testdata/59ec754"
)

func TestWhatE2f78e6StoredStillOpens(t *testing.T) {
	in := func(name string) string { return filepath.Join(released, name) }
	report, public := in("report"), in("keys/assay.pub")
	wantExit(t, []string{"verify", report, "--key", public}, 0, "PASSED: scale-to-zero-verified on ascend-910b3")
	wantExit(t, []string{"gate", "--policy", in("policy.yaml"), report}, 0, "ALLOWED")
	wantExit(t, []string{"matrix", report, "--key", public, "--simulated"}, 0, "scale-to-zero-verified")
	wantExit(t, []string{"matrix", report, "--key", public, "--json"}, 0, `"rows": [`, "scale-to-zero-verified")

	// Its profile and its private key serve a run of today, whose report can be compared with the stored one.
	today := filepath.Join(t.TempDir(), "report")
	wantExit(t, []string{"run", "--device", in("profile"), "--key", in("keys/assay.key"), "--out", today}, 0)
	wantExit(t, []string{"verify", today, "--key", public}, 0, "PASSED: rendering-tested on ascend-910b3")
	wantExit(t, []string{"diff", report, today}, 0, "scale-to-zero-verified", "rendering-tested")
}

func TestTheReportArchiveAndPolicyOf59ec754StillOpen(t *testing.T) {
	in := func(name string) string { return filepath.Join(released59ec754, name) }
	public := in("keys/assay.pub")
	for _, report := range []string{in("report"), in("report.tar.gz")} {
		wantExit(t, []string{"verify", report, "--key", public}, 0, "PASSED: runtime-tested on acme-a10")
		wantExit(t, []string{"matrix", report, "--key", public, "--simulated"}, 0, "acme-a10", "runtime-tested")
		wantExit(t, []string{"gate", "--policy", in("policy.yaml"), report}, 0,
			"ALLOWED", "extended.accuracy", "cluster/Kubernetes", "39.3 ms", "47.4 tokens/s", "21.2 ms")
	}

	// Nothing of the report is lost on reading: written out again, it has every value of the file.
	report, err := reports.ReadUnverified(in("report"))
	orFatal(t, err)
	again, err := json.Marshal(report)
	orFatal(t, err)
	stored, err := os.ReadFile(in("report/report.json"))
	orFatal(t, err)
	gomega.NewWithT(t).Expect(again).To(gomega.MatchJSON(stored))
}

func TestTheProfileAndReferenceOf59ec754StillOpen(t *testing.T) {
	g := gomega.NewWithT(t)
	folder := filepath.Join(released59ec754, "profile")
	profile, err := devices.Load(folder)
	orFatal(t, err)
	g.Expect(profile.Warnings).To(gomega.BeEmpty())
	g.Expect(profile.Limits.Request.Duration).To(gomega.Equal(3 * time.Minute))
	g.Expect(profile.Service.Spec.Resources.Memory.String()).To(gomega.Equal("24Gi"))

	// A reference's digest is that of all that was read, and this is the one that the release printed.
	reference, err := accuracy.Load(profile.ReferencePath)
	orFatal(t, err)
	const digest = "sha256:f07c76d705b3b4bd60f18e6072463cad9f28f6169d570f5411cd52127c54599a"
	g.Expect(reference.Digest()).To(gomega.Equal(digest))

	keys, today := t.TempDir(), filepath.Join(t.TempDir(), "report")
	orFatal(t, reports.GenerateKeyPair(keys, ""))
	wantExit(t, []string{"run", "--device", folder, "--key", filepath.Join(keys, "assay.key"), "--out", today}, 0,
		"PASSED: rendering-tested on acme-a10")
	stored := filepath.Join(released59ec754, "report")
	wantExit(t, []string{"diff", stored, today}, 0, "runtime-tested", "rendering-tested")
}

// surface lists each command, and each flag with whether it takes a value and what it means when left out.
func surface(cmd *cobra.Command) []string {
	lines := []string{cmd.CommandPath()}
	describe := func(flag *pflag.Flag) {
		shape := fmt.Sprintf("short=%q switch=%t default=%q", flag.Shorthand, flag.NoOptDefVal != "", flag.DefValue)
		lines = append(lines, cmd.CommandPath()+" --"+flag.Name+" "+shape)
	}
	cmd.LocalFlags().VisitAll(describe)
	cmd.InheritedFlags().VisitAll(describe)
	for _, below := range cmd.Commands() {
		lines = append(lines, surface(below)...)
	}
	return lines
}

// The flags of `assay run` are those of `go test` too.
func TestEveryReleasedCommandAndFlagIsKept(t *testing.T) {
	today := surface(newRootCommand())
	for _, release := range []string{released, released59ec754} {
		stored, err := os.ReadFile(filepath.Join(release, "flags.txt"))
		orFatal(t, err)
		for line := range strings.SplitSeq(strings.TrimSpace(string(stored)), "\n") {
			if !slices.Contains(today, line) {
				t.Errorf("gone or changed since %s: %s", filepath.Base(release), line)
			}
		}
	}
}
