//go:build lab

package labtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/internal/programs"
)

func TestAKilledRunLeavesNothing(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	host := hostState(t)
	run, _ := startRun(t, "--level=runtime", "--device=ascend")
	if !run.until("waiting for the engine to load") {
		t.Fatal("the engine never ran")
	}
	processes := descendants(run.cmd.Process.Pid)
	if len(processes) < 15 {
		t.Fatalf("only %d processes in a lab with pods", len(processes))
	}
	if during := hostState(t); during != host {
		t.Errorf("a running lab changed the host from\n%s\nto\n%s", host, during)
	}
	wantOwnCgroup(t, processes)
	must(t, run.cmd.Process.Kill())
	run.exits(-1)
	wantGone(t, processes)
	if left, _ := filepath.Glob(filepath.Join(temp, "*")); len(left) > 0 {
		t.Errorf("files left: %q", left)
	}
}

func TestUpAndDown(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "lab")
	t.Cleanup(func() { _, _ = lab.Down(context.Background(), dir) })
	start(t, "lab", "up", "--device=ascend", "--dir", dir).exits(0, "no hardware evidence")
	start(t, "lab", "up", "--dir", dir).exits(2, "already running")

	kubectl, err := programs.Find("kubectl")
	must(t, err)
	_, err = programs.Output(exec.Command(kubectl, "--kubeconfig", filepath.Join(dir, lab.KubeconfigFile), "--cache-dir",
		t.TempDir(),
		"apply", "-f", filepath.Join(dir, lab.RuntimeFile)))
	must(t, err)

	// A second lab beside it has its own ports, addresses and node.
	run, _ := startRun(t, "--level=runtime", "--device=nvidia")
	run.exits(0, "runtime-tested")
	out, err := programs.Output(exec.Command(kubectl, "--kubeconfig", filepath.Join(dir, lab.KubeconfigFile),
		"--cache-dir", t.TempDir(),
		"get", "inferenceruntimes", "-o", "name"))
	if must(t, err); !strings.HasSuffix(string(out), "/stub\n") {
		t.Errorf("runtimes %q, want only stub", out)
	}

	var pid int
	text, err := os.ReadFile(filepath.Join(dir, "lab.pid"))
	must(t, err)
	_, err = fmt.Sscan(string(text), &pid)
	must(t, err)
	processes := descendants(pid)
	start(t, "lab", "down", "--dir", dir).exits(0, "is down")
	wantGone(t, processes)
	if _, err := os.Stat(dir); err == nil {
		t.Error("the lab's folder is still there")
	}
	start(t, "lab", "down", "--dir", dir).exits(0, "No lab")
}

// hostState is what kubelet, kube-proxy and the lab's set-up would change outside their namespaces.
func hostState(t *testing.T) (state string) {
	t.Helper()
	for _, path := range []string{
		"/proc/self/mounts", "/proc/net/route", "/proc/sys/kernel/hostname", "/proc/sys/net/ipv4/ip_forward",
		"/proc/sys/vm/overcommit_memory", "/proc/sys/kernel/panic",
	} {
		text, err := os.ReadFile(path)
		must(t, err)
		state += string(text)
	}
	for _, pattern := range []string{"/etc/*", "/usr/local/*", "/usr/local/bin/*", "/var/lib/*", "/run/containerd",
		"/sys/fs/cgroup/*/k8s.io", "/sys/fs/cgroup/k8s.io"} {
		found, _ := filepath.Glob(pattern)
		state += strings.Join(found, " ")
	}
	return state
}

// wantOwnCgroup fails if a process has left the test's cgroup, as it would for one that the lab has made.
func wantOwnCgroup(t *testing.T, stats []string) {
	t.Helper()
	own, err := os.ReadFile("/proc/self/cgroup")
	must(t, err)
	for _, stat := range stats {
		cgroup, err := os.ReadFile(filepath.Join(filepath.Dir(stat), "cgroup"))
		state, _ := readStat(stat)
		ended := err != nil || state == "" || state == "Z"
		if !ended && string(cgroup) != string(own) {
			t.Errorf("%s is in the cgroup\n%swant\n%s", filepath.Dir(stat), cgroup, own)
		}
	}
}

// descendants returns the stat files of all processes below pid.
func descendants(pid int) (found []string) {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, stat := range stats {
		if state, parent := readStat(stat); parent == pid && state != "Z" {
			var child int
			_, _ = fmt.Sscanf(stat, "/proc/%d/", &child)
			found = append(append(found, stat), descendants(child)...)
		}
	}
	return found
}

func readStat(path string) (state string, parent int) {
	text, _ := os.ReadFile(path)
	_, _ = fmt.Sscan(string(text[strings.LastIndex(string(text), ")")+1:]), &state, &parent)
	return state, parent
}

func wantGone(t *testing.T, stats []string) {
	t.Helper()
	must(t, kube.Await(t.Context(), "the lab's processes to end", time.Minute, func(context.Context) error {
		if stats = slices.DeleteFunc(stats,
			func(stat string) bool { state, _ := readStat(stat); return state == "" || state == "Z" }); len(stats) > 0 {
			return fmt.Errorf("%q are left", stats)
		}
		return nil
	}))
}
