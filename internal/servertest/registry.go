package servertest

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Registry is an OCI registry that needs no login, and keeps its content in a folder.
type Registry struct {
	// Host is the first part of its references: "127.0.0.1:5000".
	Host string
	dir  string
}

const distributionConfig = `version: 0.1
storage: {filesystem: {rootdirectory: %q}}
http: {addr: %q}
`

// StartDistribution starts Docker's registry, which has no referrers API.
func StartDistribution(t testing.TB) Registry {
	t.Helper()
	r := newRegistry(t)
	config := filepath.Join(t.TempDir(), "config.yml")
	must(t, os.WriteFile(config, fmt.Appendf(nil, distributionConfig, r.dir, r.Host), 0o600))
	start(t, "http://"+r.Host+"/v2/", "docker-registry", "serve", config)
	return r
}

// StartOlareg starts a registry that has the referrers API.
func StartOlareg(t testing.TB) Registry {
	t.Helper()
	r := newRegistry(t)
	host, port, err := net.SplitHostPort(r.Host)
	must(t, err)
	start(t, "http://"+r.Host+"/v2/", "olareg", "serve", "--addr", host, "--port", port, "--dir", r.dir)
	return r
}

// newRegistry also hides the user's own logins from the test.
func newRegistry(t testing.TB) Registry {
	logins := t.TempDir()
	must(t, os.WriteFile(filepath.Join(logins, "config.json"), []byte("{}"), 0o600))
	t.Setenv("DOCKER_CONFIG", logins)
	return Registry{Host: FreeAddress(t), dir: t.TempDir()}
}

// StoredFile returns the file in which the registry keeps the blob or the manifest with a digest.
func (r Registry) StoredFile(t testing.TB, digest string) string {
	t.Helper()
	sum := strings.TrimPrefix(digest, "sha256:")
	found := ""
	must(t, filepath.WalkDir(r.dir, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(strings.TrimSuffix(path, "/data"), sum) && strings.Contains(path, "/blobs/") {
			found = path
		}
		return err
	}))
	if found == "" {
		t.Fatalf("the registry has no file for %s", digest)
	}
	return found
}
