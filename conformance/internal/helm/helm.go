// Package helm installs the embedded operator chart with the real helm.
package helm

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/operator/chart"
)

// Where the operator is installed.
const (
	Release    = "assay"
	Namespace  = "assay-system"
	Deployment = "assay-operator"
)

// Values are the chart's values that a run sets.
type Values struct {
	Replicas int       `json:"replicas"`
	Operator Component `json:"operator"`
	Gateway  Component `json:"gateway"`
}

// Component is the operator or the gateway.
type Component struct {
	Image string `json:"image"`
}

// Helm acts on one cluster.
type Helm struct {
	Program    string
	Kubeconfig []byte
}

// Find prefers the pinned helm, then one on PATH, and installs the pinned one if there is neither.
func Find(ctx context.Context, progress func(string), kubeconfig []byte) (Helm, error) {
	if path, err := exec.LookPath("helm"); err == nil && !programs.Helm.Installed() {
		return Helm{path, kubeconfig}, nil
	}
	path, err := programs.Ensure(ctx, progress, "helm")
	return Helm{path, kubeconfig}, err
}

// Install installs the chart. It does not wait for pods.
func (h Helm) Install(ctx context.Context, values Values) error {
	return h.release(ctx, values, "install", "--create-namespace")
}

// Upgrade changes the values of the installed chart.
func (h Helm) Upgrade(ctx context.Context, values Values) error {
	return h.release(ctx, values, "upgrade")
}

// Uninstall removes the release. As always with Helm, its CRDs stay.
func (h Helm) Uninstall(ctx context.Context) error {
	return h.run(ctx, nil, "uninstall", Release, "--ignore-not-found")
}

// Version is helm's own.
func (h Helm) Version(ctx context.Context) (string, error) {
	out, err := programs.Output(exec.CommandContext(ctx, h.Program, "version", "--short"))
	return strings.TrimSpace(string(out)), err
}

func (h Helm) release(ctx context.Context, values Values, verb string, flags ...string) error {
	return h.run(ctx, []func(io.Writer) error{writeChart, func(w io.Writer) error { return json.NewEncoder(w).Encode(values) }},
		append([]string{verb, Release, "/dev/fd/4", "--values=/dev/fd/5"}, flags...)...)
}

// run hands helm the kubeconfig as descriptor 3 and further inputs after it. They are files
// without names, so that no kill can leave credentials behind.
func (h Helm) run(ctx context.Context, inputs []func(io.Writer) error, args ...string) error {
	cmd := exec.CommandContext(ctx, h.Program, append(args, "--kubeconfig=/dev/fd/3", "--namespace="+Namespace)...)
	kubeconfig := func(w io.Writer) error { _, err := w.Write(h.Kubeconfig); return err }
	for _, write := range append([]func(io.Writer) error{kubeconfig}, inputs...) {
		file, err := programs.NamelessFile()
		if err != nil {
			return err
		}
		defer file.Close()
		if err := write(file); err != nil {
			return err
		}
		cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	}
	// Helm's own variables could point it at another cluster.
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "HELM_KUBE") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	if _, err := programs.Output(cmd); err != nil {
		return fmt.Errorf("helm %s: %w", args[0], err)
	}
	return nil
}

func writeChart(w io.Writer) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(chart.FS), archive.Close(), compressed.Close())
}
