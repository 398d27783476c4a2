package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/assay-project/assay/conformance/lab/internal/node"
	"github.com/assay-project/assay/internal/programs"
)

const (
	// idCount covers every user that an image may run as.
	idCount = 65536
	// rootsFirstID is what the lab's root is on the host when root starts the lab. It must not be
	// the host's root: kubelet would then rewrite the host's sysctls and cgroups.
	rootsFirstID = 1_000_000
)

// CheckHost returns why the lab cannot run on this host, with the way to mend it, or nil.
func CheckHost() error {
	needed := []string{"ip", "nft"}
	var problems []error
	if os.Geteuid() != 0 {
		needed = append(needed, "newuidmap")
		for _, file := range []string{"/etc/subuid", "/etc/subgid"} {
			if _, err := subordinateStart(file); err != nil {
				problems = append(problems, err)
				break
			}
		}
	}
	for _, program := range needed {
		_, err := programs.Find(program)
		problems = append(problems, err)
	}
	for _, setting := range forbiddingSettings {
		value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(setting.name, ".", "/")) // most kernels lack some
		if strings.TrimSpace(string(value)) == setting.forbids && (setting.bindsRoot || os.Geteuid() != 0) {
			problems = append(problems, fmt.Errorf("this host forbids the user namespaces that the lab needs; run: sudo sysctl -w %s=%s", setting.name, setting.allows))
		}
	}
	return errors.Join(problems...)
}

var forbiddingSettings = []struct {
	name, forbids, allows string
	bindsRoot             bool
}{
	{"user.max_user_namespaces", "0", "1024", true},
	{"kernel.unprivileged_userns_clone", "0", "1", false},
	{"kernel.apparmor_restrict_unprivileged_userns", "1", "0", false},
}

// startInNamespaces starts cmd as the first process of fresh namespaces and maps its users.
func startInNamespaces(cmd *exec.Cmd) error {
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
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET |
			syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
		// The process is nobody in its namespace until it is mapped, and would lose these at exec.
		AmbientCaps: capabilities,
		// Ctrl-C is for the caller, which has a report to finish before the lab goes.
		Setsid: true,
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("create the lab's namespaces: %w; a container must be privileged to hold the lab, "+
			"or name a cluster with -kubeconfig", err)
	}
	pid := strconv.Itoa(cmd.Process.Pid)
	if err := errors.Join(mapIDs(pid, "uid", os.Geteuid()), mapIDs(pid, "gid", os.Getegid())); err != nil {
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
	start, err := subordinateStart("/etc/sub" + kind)
	if err != nil {
		return err
	}
	_, err = programs.Output(exec.Command("new"+kind+"map", pid, "0", strconv.Itoa(own), "1", "1", start, strconv.Itoa(idCount-1)))
	return err
}

// subordinateStart returns the first ID of a large enough range that file grants this user.
func subordinateStart(file string) (string, error) {
	me, err := user.Current()
	if err != nil {
		return "", err
	}
	grants, _ := os.ReadFile(file) // no file grants nothing
	for line := range strings.Lines(string(grants)) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) != 3 || (fields[0] != me.Username && fields[0] != me.Uid) {
			continue
		}
		if count, _ := strconv.Atoi(fields[2]); count >= idCount-1 {
			return fields[1], nil
		}
	}
	return "", fmt.Errorf("%s grants %s no range of %d IDs; run: sudo usermod --add-subuids 2000000-2065535 --add-subgids 2000000-2065535 %s",
		file, me.Username, idCount, me.Username)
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
