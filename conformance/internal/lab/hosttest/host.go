// Package hosttest makes pretend hosts for tests: private mount namespaces with a vendor's device files, driver and
// tool, all simulated. Nothing outside a temporary folder changes on the real machine.
//
// It needs Linux and real root, which it gets through sudo if the tests do not have it.
package hosttest

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/stub/engine"
)

//go:embed testdata/host.sh
var hostScript string

// User is who runs a command on a pretend host.
type User string

// Member and Outsider are one ordinary user, with and without DeviceGroup.
const (
	Root     User = "root"
	Member   User = "member"
	Outsider User = "outsider"
)

const (
	userName = "pretend"
	userID   = "61000"
	groupID  = "61001"
)

// Host is a pretend host. It lasts until its test ends.
type Host struct {
	// Dir is a folder that the test and every user of the host may write to, at the same path.
	Dir string
	// Stub is the stub's binary, which the host's users may run.
	Stub string

	t    testing.TB
	base string
	// holder is the ID of the process that keeps the namespace.
	holder string
}

// newHost returns a host with no devices.
func newHost(t testing.TB) *Host {
	t.Helper()
	base, err := os.MkdirTemp("", "assay-host-")
	must(t, err)
	t.Cleanup(func() {
		_, err := programs.Output(asRoot(context.Background(), "rm", "-rf", "--one-file-system", base))
		must(t, err)
	})
	h := &Host{t: t, base: base, Dir: filepath.Join(base, "shared")}
	must(t, os.Chmod(base, 0o755))
	must(t, os.Mkdir(h.Dir, 0o777))
	must(t, os.Chmod(h.Dir, 0o777))
	h.copyBinaries()
	h.hold()
	return h
}

// copyBinaries lays them out as a release does, so that an assay beside them needs neither Go nor the source.
func (h *Host) copyBinaries() {
	binaries, release, err := build.Binaries(h.t.Context(), func(string) {})
	must(h.t, err)
	defer release()
	libexec := filepath.Join(h.base, "bin", "libexec")
	must(h.t, os.CopyFS(libexec, os.DirFS(binaries)))
	h.Stub = filepath.Join(libexec, build.Stub.Name())
}

func (h *Host) hold() {
	cache, err := programs.CacheDir()
	must(h.t, err)
	holder := asRoot(context.Background(), "unshare", "--mount", "--propagation=private",
		"sh", "-euc", hostScript, "host.sh", h.base, cache, userName, userID)
	var complaints bytes.Buffer
	holder.Stderr = &complaints
	lifeline, err := holder.StdinPipe()
	must(h.t, err)
	stdout, err := holder.StdoutPipe()
	must(h.t, err)
	must(h.t, holder.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		h.t.Fatalf("a pretend host needs root, or sudo without a password: %v\n%s", holder.Wait(), &complaints)
	}
	h.holder = strings.TrimSpace(line)
	h.t.Cleanup(func() {
		_ = lifeline.Close()
		_ = holder.Wait()
	})
}

// Install copies a program, such as assay, to where the host's users may run it, and returns its path.
func (h *Host) Install(program string) string {
	h.t.Helper()
	path := filepath.Join(h.base, "bin", filepath.Base(program))
	must(h.t, os.WriteFile(path, h.read(program), 0o755))
	return path
}

// Home is a user's home folder. Assay's cache there starts with the real one's programs and models.
func (h *Host) Home(user User) string {
	if user == Root {
		return filepath.Join(h.base, "home", "0")
	}
	return filepath.Join(h.base, "home", userID)
}

// Command prepares a command that runs in Dir with a fresh environment, and is killed when the test ends. As for
// env(1), argv may start with variables. Send it signals with Signal.
func (h *Host) Command(user User, argv ...string) *exec.Cmd {
	identity := map[User][]string{
		Root:     {"--clear-groups"},
		Member:   {"--reuid=" + userID, "--regid=" + userID, "--groups=" + groupID},
		Outsider: {"--reuid=" + userID, "--regid=" + userID, "--clear-groups"},
	}[user]
	cmd := asRoot(h.t.Context(), slices.Concat(
		[]string{"nsenter", "--mount", "--target=" + h.holder, "setpriv", "--pdeathsig=KILL"}, identity,
		[]string{"env", "--ignore-environment", "--chdir=" + h.Dir, "HOME=" + h.Home(user)},
		[]string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}, argv)...)
	cmd.Cancel = func() error { return Signal(cmd, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}

// Run runs a command that must succeed, and returns its standard output.
func (h *Host) Run(user User, argv ...string) string {
	h.t.Helper()
	out, err := programs.Output(h.Command(user, argv...))
	must(h.t, err)
	return string(out)
}

// Serve starts the stub as an engine outside any lab, where it holds the first device. It returns the engine's URL,
// and a function that kills it. Each variable has the form NAME=value.
func (h *Host) Serve(user User, variables ...string) (url string, kill func()) {
	h.t.Helper()
	cmd := h.Command(user, append(variables, engine.EnvListenAddr+"=127.0.0.1:0", h.Stub)...)
	log, err := cmd.StderrPipe()
	must(h.t, err)
	must(h.t, cmd.Start())
	kill = sync.OnceFunc(func() {
		_ = Signal(cmd, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	h.t.Cleanup(kill)
	line, _ := bufio.NewReader(log).ReadString('\n')
	address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(line)
	if address == "" {
		h.t.Fatalf("expected the stub to listen, and it said: %s", line)
	}
	return "http://" + address, kill
}

// Signal sends a signal to a started Command, whoever runs it.
func Signal(cmd *exec.Cmd, signal syscall.Signal) error {
	if os.Geteuid() == 0 {
		return cmd.Process.Signal(signal)
	}
	// sudo passes a signal on, and a command dies with its sudo.
	kill := fmt.Sprintf("kill -%d %d", signal, cmd.Process.Pid)
	return asRoot(context.Background(), "sh", "-c", kill).Run()
}

// WriteFile makes a file of root's on the host, with any folders that it needs. Only /etc, /usr and /dev are private.
func (h *Host) WriteFile(path string, content []byte, mode fs.FileMode) {
	h.t.Helper()
	cmd := h.Command(Root, "install", "-D", "--mode="+strconv.FormatUint(uint64(mode), 8), "/dev/stdin", path)
	cmd.Stdin = bytes.NewReader(content)
	_, err := programs.Output(cmd)
	must(h.t, err)
}

// Reclaim gives the test what the host's users have made at a path, such as a report, and returns the path.
func (h *Host) Reclaim(path string) string {
	h.t.Helper()
	h.Run(Root, "chown", "-R", strconv.Itoa(os.Geteuid()), path)
	return path
}

func (h *Host) read(path string) []byte {
	h.t.Helper()
	content, err := os.ReadFile(path)
	must(h.t, err)
	return content
}

func asRoot(ctx context.Context, argv ...string) *exec.Cmd {
	if os.Geteuid() != 0 {
		argv = append([]string{"sudo", "--non-interactive"}, argv...)
	}
	return exec.CommandContext(ctx, argv[0], argv[1:]...)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
