// Package servertest runs real servers on loopback for tests: a KMS, and OCI registries.
package servertest

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/assay-project/assay/internal/programs"
)

const startLimit = 2 * time.Minute

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start runs a program until the test ends, and returns once readyURL answers 200. The program gets none of the
// user's settings.
func start(t testing.TB, readyURL, program string, args ...string) {
	t.Helper()
	path, err := programs.Find(program)
	must(t, err)
	home := t.TempDir()
	log, err := os.Create(filepath.Join(home, "log"))
	must(t, err)
	defer log.Close()

	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + home}, log, log
	must(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // it is killed
	}()
	t.Cleanup(func() { <-ended })

	overdue := time.After(startLimit)
	for !answers(readyURL) {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-ended:
		case <-overdue:
		}
		printed, _ := os.ReadFile(log.Name())
		t.Fatalf("%s did not start:\n%s", program, printed)
	}
}

func answers(url string) bool {
	response, err := (&http.Client{Timeout: 5 * time.Second}).Get(url)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
