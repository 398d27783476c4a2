// Package helm installs the embedded operator chart with the real helm.
package helm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/internal/programs"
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
	Webhook  Webhook   `json:"webhook,omitzero"`
	// ImagePullSecrets are in the operator's namespace.
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// Webhook narrows what the hardware-profile webhook governs. The zero value governs all that it can.
type Webhook struct {
	Kinds             []string              `json:"kinds,omitempty"`
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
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
	in, err := newInputs()
	if err != nil {
		return err
	}
	defer in.remove()
	return h.run(ctx, in, "uninstall", Release, "--ignore-not-found")
}

// Version is helm's own.
func (h Helm) Version(ctx context.Context) (string, error) {
	out, err := programs.Output(exec.CommandContext(ctx, h.Program, "version", "--short"))
	return strings.TrimSpace(string(out)), err
}

func (h Helm) release(ctx context.Context, values Values, verb string, flags ...string) error {
	packed, err := packedChart()
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(values)
	if err != nil {
		return err
	}
	in, err := newInputs()
	if err != nil {
		return err
	}
	defer in.remove()
	chartFile, chartErr := in.add("chart.tgz", packed)
	valuesFile, valuesErr := in.add("values.json", encoded)
	if err := errors.Join(chartErr, valuesErr); err != nil {
		return err
	}
	return h.run(ctx, in, append([]string{verb, Release, chartFile, "--values=" + valuesFile}, flags...)...)
}

func (h Helm) run(ctx context.Context, in inputs, args ...string) error {
	kubeconfig, err := in.add("kubeconfig", h.Kubeconfig)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, h.Program, append(args, "--kubeconfig="+kubeconfig, "--namespace="+Namespace)...)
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
