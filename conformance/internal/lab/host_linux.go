package lab

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"strings"
	"syscall"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/assay-project/assay/internal/programs"
)

func checkHost() error {
	h, err := thisHost()
	if err != nil {
		return err
	}
	needed := []string{"ip", "nft"}
	if !h.isRoot() {
		needed = append(needed, "newuidmap")
	}
	problems := []error{h.check()}
	if problems[0] == nil {
		problems[0] = tryNamespaces()
	}
	for _, program := range needed {
		_, err := programs.Find(program)
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// host is a machine's files, and the user who starts the lab there.
type host struct {
	files fs.FS
	user  *user.User
}

func thisHost() (host, error) {
	me, err := user.Current()
	return host{os.DirFS("/"), me}, err
}

func (h host) isRoot() bool { return h.user.Uid == "0" }

// oldestKernel is the first on which kube-proxy uses nftables. Overlays in a user namespace came just before.
var oldestKernel = version.MajorMinor(5, 13)

var forbiddingSettings = []struct {
	name, forbids, allows string
	bindsRoot             bool
}{
	{"user.max_user_namespaces", "0", "1024", true},
	{"kernel.unprivileged_userns_clone", "0", "1", false},
	{"kernel.apparmor_restrict_unprivileged_userns", "1", "0", false},
}

func (h host) check() error {
	var problems []error
	if !h.isRoot() {
		_, users := h.subordinateStart("uid")
		_, groups := h.subordinateStart("gid")
		problems = append(problems, cmp.Or(users, groups))
	}
	for _, setting := range forbiddingSettings {
		value, _ := fs.ReadFile(h.files, "proc/sys/"+strings.ReplaceAll(setting.name, ".", "/")) // most kernels lack some
		if strings.TrimSpace(string(value)) == setting.forbids && (setting.bindsRoot || !h.isRoot()) {
			problems = append(problems, fmt.Errorf("this host forbids the user namespaces that the lab needs; "+
				"run: sudo sysctl -w %s=%s", setting.name, setting.allows))
		}
	}
	release, _ := fs.ReadFile(h.files, "proc/sys/kernel/osrelease")
	kernel, err := version.ParseGeneric(strings.TrimSpace(string(release)))
	if err == nil && kernel.LessThan(oldestKernel) {
		problems = append(problems, fmt.Errorf("the lab needs Linux %s or later, and this is %s; start a newer kernel",
			oldestKernel, kernel))
	}
	if _, err := fs.Stat(h.files, "proc/sys/net/bridge"); err != nil {
		problems = append(problems,
			errors.New("the lab's Services need the kernel module br_netfilter; run: sudo modprobe br_netfilter"))
	}
	return errors.Join(problems...)
}

// subordinateStart returns the first of a large enough range of IDs of one kind, "uid" or "gid", that the user is
// granted.
func (h host) subordinateStart(kind string) (string, error) {
	grants, _ := fs.ReadFile(h.files, "etc/sub"+kind) // no file grants nothing
	for line := range strings.Lines(string(grants)) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) != 3 || (fields[0] != h.user.Username && fields[0] != h.user.Uid) {
			continue
		}
		if count, _ := strconv.Atoi(fields[2]); count >= idCount-1 {
			return fields[1], nil
		}
	}
	return "", fmt.Errorf("/etc/sub%s grants %s no range of %d IDs; run: sudo usermod --add-subuids 2000000-2065535 "+
		"--add-subgids 2000000-2065535 %[2]s",
		kind, h.user.Username, idCount)
}

// tryNamespaces finds what no setting shows, such as a container's seccomp profile.
func tryNamespaces() error {
	cmd := exec.Command("true")
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: namespaces}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("this process may not create the lab's namespaces (%w); "+
			"a container must be privileged to hold the lab", err)
	}
	return nil
}
