//go:build lab

package labtest

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/internal/programs"
)

const repository = "../../../.."

var (
	guideCommands = regexp.MustCompile("(?s)```sh\n(.*?)```")
	guideFile     = regexp.MustCompile("(?s)Save this as `([^`]+)`:\n\n```yaml\n(.*?)```")
	guideVariable = regexp.MustCompile(`(?m)^([A-Z_]+)=`)
	stepNumber    = regexp.MustCompile(`^\d+\. `)
)

// guide follows a page of the manual as a reader would. The page's introduction names the variables that a reader
// sets. Each section is a step, whose files are saved and whose commands are given to bash as they stand.
type guide struct {
	t *testing.T
	// dir is the folder in which the commands run.
	dir       string
	env       []string
	variables []string
	// steps has the text of each section by its heading, without the number.
	steps map[string]string
	// pending has the headings of the steps with commands or files that have not been taken, in the page's order.
	pending []string
	// host, if set, is the pretend host on which the commands run, in its own folder.
	host *onHost
}

// openGuide fails the test if it ends before it has taken every step of the page.
func openGuide(t *testing.T, page, dir string) *guide {
	t.Helper()
	g := &guide{t: t, dir: dir, env: guideEnvironment(t, dir), steps: map[string]string{}}
	sections := strings.Split(readFile(t, repository, "docs/"+page), "\n## ")
	for _, variable := range guideVariable.FindAllStringSubmatch(sections[0], -1) {
		g.variables = append(g.variables, variable[1])
	}
	for _, section := range sections[1:] {
		heading, text, _ := strings.Cut(section, "\n")
		heading = stepNumber.ReplaceAllString(heading, "")
		g.steps[heading] = text
		if strings.Contains(text, "```") {
			g.pending = append(g.pending, heading)
		}
	}
	t.Cleanup(func() {
		if len(g.pending) > 0 && !t.Failed() {
			t.Errorf("the test never took these steps of %s: %q", page, g.pending)
		}
	})
	return g
}

// guideEnvironment has the pinned kubectl and helm on its PATH, and none of the user's clusters, logins or keys.
// The command assay is the one that the guide builds, or else this package's.
func guideEnvironment(t *testing.T, dir string) []string {
	t.Helper()
	path := []string{filepath.Join(dir, "bin"), filepath.Join(home, "bin")}
	for _, name := range []string{"kubectl", "helm"} {
		program, err := programs.Find(name)
		must(t, err)
		path = append(path, filepath.Dir(program))
	}
	path = append(path, os.Getenv("PATH"))
	goEnv, err := programs.Output(programs.Go(t.Context(), "env", "GOENV"))
	must(t, err)
	private := t.TempDir()
	must(t, os.WriteFile(filepath.Join(private, "config.json"), []byte("{}"), 0o600))
	return append(os.Environ(),
		"PATH="+strings.Join(path, ":"),
		"XDG_CONFIG_HOME="+private,
		"GOENV="+strings.TrimSpace(string(goEnv)), // Go would otherwise look for its settings in the private folder
		"GOFLAGS=", // the Makefile adds its own
		"DOCKER_CONFIG="+private,
		"KUBECACHEDIR="+private,
		"KUBECONFIG="+filepath.Join(private, "no-ambient-cluster"),
	)
}

// on gives the following steps a cluster, and a value for each variable of the page's introduction.
func (g *guide) on(c cluster, values map[string]string) {
	g.t.Helper()
	NewWithT(g.t).Expect(slices.Collect(maps.Keys(values))).To(ConsistOf(g.variables))
	g.env = append(g.env, "KUBECONFIG="+c.kubeconfig)
	for name, value := range values {
		g.env = append(g.env, name+"="+value)
	}
}

// adapt replaces a text in one step, where the lab cannot be what the guide assumes.
func (g *guide) adapt(heading, text, replacement string) {
	g.t.Helper()
	if !strings.Contains(g.steps[heading], text) {
		g.t.Fatalf("the step %q does not have the text %q", heading, text)
	}
	g.steps[heading] = strings.ReplaceAll(g.steps[heading], text, replacement)
}

// follow takes the next step, which must have this heading and must succeed. It returns what the commands printed.
func (g *guide) follow(heading string) string {
	g.t.Helper()
	if len(g.pending) == 0 || g.pending[0] != heading {
		g.t.Fatalf("the test takes the step %q, but the page goes on with %q", heading, g.pending)
	}
	g.pending = g.pending[1:]
	output, err := g.try(heading)
	if err != nil {
		g.t.Fatalf("%s: %v\n%s", heading, err, output)
	}
	return output
}

// try takes any step. It stops at the first command that fails.
func (g *guide) try(heading string) (output string, err error) {
	g.t.Helper()
	for _, file := range guideFile.FindAllStringSubmatch(g.steps[heading], -1) {
		must(g.t, os.WriteFile(filepath.Join(g.dir, file[1]), []byte(file[2]), 0o644))
	}
	var script strings.Builder
	for _, block := range guideCommands.FindAllStringSubmatch(g.steps[heading], -1) {
		script.WriteString(block[1])
	}
	shell := exec.CommandContext(g.t.Context(), "bash", "-euo", "pipefail", "-c", script.String())
	shell.Dir = g.dir
	shell.Env = g.env
	if h := g.host; h != nil {
		shell = h.Command(h.user, "bash", "-euo", "pipefail", "-c", "PATH="+filepath.Dir(h.assay)+":$PATH\n"+script.String())
		shell.SysProcAttr = &syscall.SysProcAttr{}
	}
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	shell.WaitDelay = 5 * time.Second
	began := time.Now()
	printed, err := shell.CombinedOutput()
	if err != nil && shell.Process != nil {
		// A step that fails may leave a command in the background.
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL)
	}
	g.t.Logf("%s: %s", heading, time.Since(began).Round(time.Second))
	return string(printed), err
}

// freshCheckout copies the repository, so that a guide's make commands replace nothing in the real one. The copy is
// always in the same place, because Assay's cache keeps a set of binaries for each checkout that it has seen.
func freshCheckout(t *testing.T) string {
	t.Helper()
	cache, err := programs.CacheDir()
	must(t, err)
	dir := filepath.Join(cache, "guide-checkout")
	unlock, err := programs.Lock(t.Context(), dir)
	must(t, err)
	t.Cleanup(unlock)
	must(t, os.RemoveAll(dir))
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })

	files, err := programs.Output(exec.CommandContext(t.Context(),
		"git", "-C", repository, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
	must(t, err)
	must(t, os.MkdirAll(dir, 0o755))
	copying := exec.CommandContext(t.Context(), "xargs", "-0", "cp", "--parents", "--target-directory", dir)
	copying.Dir = repository
	copying.Stdin = strings.NewReader(string(files))
	_, err = programs.Output(copying)
	must(t, err)
	return dir
}
