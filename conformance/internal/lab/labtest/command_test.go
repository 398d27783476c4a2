//go:build lab

package labtest

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/reports"
)

// home holds the assay binary, and the config folder in which it makes its default key.
var home string

func TestMain(m *testing.M) {
	// No test asks a maker's site for a release.
	err := os.Setenv(programs.FromSourceVariable, "true")
	if err == nil {
		home, err = os.MkdirTemp("", "assay-labtest-")
	}
	if err == nil {
		_, err = programs.Output(programs.Go(context.Background(), "build", "-o", filepath.Join(home, "bin")+"/",
			build.Module+"/conformance/cmd/assay"))
	}
	code := 2
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		code = m.Run()
	}
	os.RemoveAll(home)
	os.Exit(code)
}

// command is a running assay.
type command struct {
	t      testing.TB
	cmd    *exec.Cmd
	lines  *bufio.Scanner
	output strings.Builder
}

func start(t testing.TB, args ...string) *command {
	t.Helper()
	return startProgram(t, filepath.Join(home, "bin", "assay"), args...)
}

// startProgram is start for another build of assay.
func startProgram(t testing.TB, assay string, args ...string) *command {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), assay, args...)
	cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+home, "KUBECONFIG="+filepath.Join(home, "no-ambient-cluster"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	cmd.WaitDelay = time.Second
	return startCommand(t, cmd)
}

func startCommand(t testing.TB, cmd *exec.Cmd) *command {
	t.Helper()
	c := &command{t: t, cmd: cmd}
	stdout, err := c.cmd.StdoutPipe()
	must(t, err)
	c.cmd.Stderr, c.lines = c.cmd.Stdout, bufio.NewScanner(stdout)
	must(t, c.cmd.Start())
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s\n%s", cmd, &c.output)
		}
	})
	return c
}

// until reads the output up to a line that holds text, and reports whether there was one.
func (c *command) until(text string) bool {
	for c.lines.Scan() {
		c.output.WriteString(c.lines.Text() + "\n")
		if text != "" && strings.Contains(c.lines.Text(), text) {
			return true
		}
	}
	return false
}

// signalAt sends a signal when the output shows text.
func (c *command) signalAt(text string, signal os.Signal) *command {
	c.t.Helper()
	if !c.until(text) {
		c.t.Fatalf("the output never showed %q", text)
	}
	must(c.t, c.cmd.Process.Signal(signal))
	return c
}

// exits waits for the command, and checks its exit code and that its output holds each of texts.
func (c *command) exits(code int, texts ...string) string {
	c.t.Helper()
	c.until("")
	_ = c.cmd.Wait()
	if got := c.cmd.ProcessState.ExitCode(); got != code {
		c.t.Fatalf("exit code %d, want %d", got, code)
	}
	for _, text := range texts {
		if !strings.Contains(c.output.String(), text) {
			c.t.Errorf("the output lacks %q", text)
		}
	}
	return c.output.String()
}

// startRun starts `assay run`, and returns the folder of its report.
func startRun(t testing.TB, args ...string) (*command, string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "report")
	return start(t, append([]string{"run", "--verbose", "--out", dir}, args...)...), dir
}

func publicKey() string { return filepath.Join(home, "assay", "assay.pub") }

// verified returns the report in dir, which must be authentic.
func verified(t testing.TB, dir string) *reports.Report {
	t.Helper()
	key, err := reports.LoadPublicKey(publicKey())
	must(t, err)
	result, err := reports.Verify(dir, key)
	must(t, err)
	return result.Report
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
