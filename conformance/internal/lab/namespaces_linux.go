package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
	"github.com/assay-project/assay/internal/programs"
)

const (
	// idCount covers every user that an image may run as.
	idCount = 65536
	// rootsFirstID is what the lab's root is on the host when root starts the lab. It must not be
	// the host's root: kubelet would then rewrite the host's sysctls and cgroups.
	rootsFirstID = 1_000_000

	namespaces = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET |
		syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC
)

// startInNamespaces starts cmd as the first process of fresh namespaces and maps its users.
// It lets the lab open closedDevices, without a change to the host's files.
func startInNamespaces(cmd *exec.Cmd, closedDevices []string) error {
	var dirs []string
	for _, program := range []string{"ip", "nft", "mount", "ldconfig"} {
		path, err := programs.Find(program)
		if err != nil {
			return err
		}
		dirs = append(dirs, filepath.Dir(path))
	}
	cmd.Env = []string{"PATH=" + node.Path(dirs...), "HOME=/run"}
	if runtime.GOARCH != "amd64" {
		cmd.Env = append(cmd.Env, "ETCD_UNSUPPORTED_ARCH="+runtime.GOARCH) // etcd 3.4 refuses to start without it
	}
	capabilities, err := allCapabilities()
	if err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: namespaces,
		// The process is nobody in its namespace until it is mapped, and would lose these at exec.
		AmbientCaps: capabilities,
		// Ctrl-C is for the caller, which has a report to finish before the lab goes.
		Setsid: true,
	}
	isRoot := os.Geteuid() == 0
	if isRoot && len(closedDevices) > 0 {
		err = startWithOwnNodes(cmd, closedDevices)
	} else {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("create the lab's namespaces: %w", err)
	}
	pid := strconv.Itoa(cmd.Process.Pid)
	if !isRoot && len(closedDevices) > 0 {
		// The user's group opens them. runc would drop it from each container, unless the kernel forbids that.
		err = os.WriteFile("/proc/"+pid+"/setgroups", []byte("deny"), 0)
	}
	if err := errors.Join(err, mapIDs(pid, "uid", os.Geteuid()), mapIDs(pid, "gid", os.Getegid())); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return fmt.Errorf("map the lab's users: %w", err)
	}
	return nil
}

// mapIDs maps one kind of ID, "uid" or "gid".
func mapIDs(pid, kind string, own int) error {
	if os.Geteuid() == 0 {
		return os.WriteFile("/proc/"+pid+"/"+kind+"_map", fmt.Appendf(nil, "0 %d %d", rootsFirstID, idCount), 0)
	}
	h, err := thisHost()
	if err != nil {
		return err
	}
	start, err := h.subordinateStart(kind)
	if err != nil {
		return err
	}
	_, err = programs.Output(exec.Command("new"+kind+"map", pid, "0", strconv.Itoa(own), "1", "1", start,
		strconv.Itoa(idCount-1)))
	return err
}

func allCapabilities() ([]uintptr, error) {
	text, err := os.ReadFile("/proc/sys/kernel/cap_last_cap")
	if err != nil {
		return nil, err
	}
	last, err := strconv.Atoi(strings.TrimSpace(string(text)))
	var all []uintptr
	for capability := range last + 1 {
		all = append(all, uintptr(capability))
	}
	return all, err
}
