package facts

import (
	"cmp"
	"io/fs"
	"regexp"
	"runtime"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

var prettyName = regexp.MustCompile(`(?m)^PRETTY_NAME=["']?([^"'\n]+)`)

// systemAt describes this host as kubelet would, from the files under root. What they do not say is empty.
func systemAt(root fs.FS) corev1.NodeSystemInfo {
	system := corev1.NodeSystemInfo{
		Architecture:  runtime.GOARCH,
		KernelVersion: textOf(root, "proc/sys/kernel/osrelease"),
	}
	release := cmp.Or(textOf(root, "etc/os-release"), textOf(root, "usr/lib/os-release"))
	if match := prettyName.FindStringSubmatch(release); match != nil {
		system.OSImage = match[1]
	}
	return system
}

// textOf is empty for a file that cannot be read.
func textOf(root fs.FS, file string) string {
	text, _ := fs.ReadFile(root, file)
	return strings.TrimSpace(string(text))
}
