package lab

import (
	"os/user"
	"strings"
	"testing"
	"testing/fstest"
)

func TestAHostThatCannotHoldTheLabIsToldTheWayOn(t *testing.T) {
	const bridge = "proc/sys/net/bridge/bridge-nf-call-iptables"
	root, dev := &user.User{Uid: "0", Username: "root"}, &user.User{Uid: "1000", Username: "dev"}
	for name, c := range map[string]struct {
		user *user.User
		// A file with no content is removed.
		file, content string
		want          string
	}{
		"a fit host":        {dev, "etc/other", "x", ""},
		"a range by number": {dev, "etc/subuid", "1000:100000:65536\r\n", ""},
		"no range": {
			dev, "etc/subuid", "", "/etc/subuid grants dev no range of 65536 IDs; run: sudo usermod",
		},
		"another user's range": {dev, "etc/subgid", "developer:100000:65536\n", "/etc/subgid grants dev no range"},
		"a small range":        {dev, "etc/subuid", "dev:100000:1000\n", "no range"},
		"root needs none":      {root, "etc/subuid", "", ""},
		"no namespaces for anyone": {
			root, "proc/sys/user/max_user_namespaces", "0\n", "sudo sysctl -w user.max_user_namespaces=1024",
		},
		"Ubuntu's default": {
			dev, "proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n",
			"sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0",
		},
		"Ubuntu's default for root": {root, "proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", ""},
		"an old kernel": {
			root, "proc/sys/kernel/osrelease", "5.10.0-60.18.0.50.oe2203.aarch64\n", "needs Linux 5.13",
		},
		"a new kernel":    {root, "proc/sys/kernel/osrelease", "5.15.0-91-generic\n", ""},
		"no br_netfilter": {root, bridge, "", "sudo modprobe br_netfilter"},
	} {
		grant := &fstest.MapFile{Data: []byte("other:100000:65536\ndev:165536:65536\n")}
		files := fstest.MapFS{"etc/subuid": grant, "etc/subgid": grant, bridge: {}}
		if files[c.file] = (&fstest.MapFile{Data: []byte(c.content)}); c.content == "" {
			delete(files, c.file)
		}
		err := host{files, c.user}.check()
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v, want %q", name, err, c.want)
		}
	}
}
