package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// released holds what the release e2f78e6 made and accepted. No file in it is ever changed: if a test here
// fails, the code is wrong. Its private key signs nothing but tests.
const released = "testdata/e2f78e6"

func TestWhatTheReleaseStoredStillOpens(t *testing.T) {
	in := func(name string) string { return filepath.Join(released, name) }
	report, public := in("report"), in("keys/assay.pub")
	wantExit(t, []string{"verify", report, "--key", public}, 0, "PASSED: scale-to-zero-verified on ascend-910b3")
	wantExit(t, []string{"gate", "--policy", in("policy.yaml"), report}, 0, "ALLOWED")
	wantExit(t, []string{"matrix", report, "--key", public}, 0, "scale-to-zero-verified")

	// Its profile and its private key serve a run of today, whose report can be compared with the stored one.
	today := filepath.Join(t.TempDir(), "report")
	wantExit(t, []string{"run", "--device", in("profile"), "--key", in("keys/assay.key"), "--out", today}, 0)
	wantExit(t, []string{"verify", today, "--key", public}, 0, "PASSED: rendering-tested on ascend-910b3")
	wantExit(t, []string{"diff", report, today}, 0, "scale-to-zero-verified", "rendering-tested")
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
	stored, err := os.ReadFile(filepath.Join(released, "flags.txt"))
	orFatal(t, err)
	today := surface(newRootCommand())
	for line := range strings.SplitSeq(strings.TrimSpace(string(stored)), "\n") {
		if !slices.Contains(today, line) {
			t.Errorf("gone or changed: %s", line)
		}
	}
}
