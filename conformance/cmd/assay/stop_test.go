package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/assay-project/assay/conformance/internal/release/publish"
)

// stuckOutput stops the command when it first prints, and keeps that write from returning before the test ends.
type stuckOutput struct {
	stop    context.CancelFunc
	testEnd <-chan struct{}
}

func (s stuckOutput) Write([]byte) (int, error) {
	s.stop()
	<-s.testEnd
	return 0, io.ErrClosedPipe
}

// wantStopped runs assay until ctx ends, and checks that it gives no verdict and leaves no temporary file.
func wantStopped(ctx context.Context, t *testing.T, out io.Writer, args ...string) {
	t.Helper()
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(out)
	if err := root.ExecuteContext(ctx); exitCode(err) != 2 || !errors.Is(err, context.Canceled) {
		t.Errorf("assay %q gave %v, want it to say that it was stopped", args, err)
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("assay %q left %v behind: %v", args, left, err)
	}
}

func storedArchive(t *testing.T) string {
	archive := filepath.Join(t.TempDir(), "report.tar.gz")
	outputOf(t, "pack", storedReport, "--out", archive)
	return archive
}

func TestASignalStopsWorkThatDoesNotWatchForIt(t *testing.T) {
	archive := storedArchive(t)
	key, err := filepath.Abs(storedReportKey)
	orFatal(t, err)
	for _, args := range [][]string{
		{"verify", archive, "--key", key},
		{"gate", archive, "--policy", writePolicy(t, key, "rendering")},
		{"diff", archive, archive},
		{"matrix", archive, "--key", key},
		{"pack", archive, "--out", archive + ".again"},
	} {
		ctx, stop := context.WithCancel(t.Context())
		wantStopped(ctx, t, stuckOutput{stop, t.Context().Done()}, args...)
	}
}

func TestAStoppedPackLeavesNoFile(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	dir := t.TempDir()
	_, err := publish.Pack(ctx, storedReport, filepath.Join(dir, "report.tar.gz"))
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v, and the files %v", err, left)
	}
}
