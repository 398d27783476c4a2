package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance"
)

func TestAnExportedStackCanBeEditedAndChecked(t *testing.T) {
	t.Chdir(t.TempDir()) // away from any checkout
	wantExit(t, []string{"stacks"}, 0, "assay", "keda-http", "kubeai", "never run")
	wantExit(t, []string{"stacks", "--export", "KServe", "mine"}, 0, "my-kserve")
	wantExit(t, []string{"stacks", "mine"}, 0, "my-kserve")
	wantExit(t, []string{"stacks", "--export", "kserve"}, 2, "expected one folder")

	path := filepath.Join("mine", "scaledobject.yaml")
	text, err := os.ReadFile(path)
	orFatal(t, err)
	orFatal(t, os.WriteFile(path, []byte(strings.Replace(string(text), "scaling.max", "scaling.most", 1)), 0o644))
	wantExit(t, []string{"stacks", "mine"}, 2, "scaledobject.yaml: spec.maxReplicaCount", "scaling.most")
}

func TestAProfileThatAStackCannotExpressIsRefusedAtOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	wantExit(t, []string{"devices", "--export", "nvidia-a10", "mine"}, 0)
	path := filepath.Join("mine", "service.yaml")
	text, err := os.ReadFile(path)
	orFatal(t, err)
	orFatal(t, os.WriteFile(path, []byte(strings.Replace(string(text), "min: 0", "yield: false", 1)), 0o644))
	wantExit(t, []string{"run", "--device=./mine", "--stack=keda-http"}, 2, "keda-http cannot express scaling.yield")
}

func TestAnotherStackNeedsNoImageOfTheOperator(t *testing.T) {
	options := conformance.Options{Level: "scale-to-zero", Device: "nvidia-a10", Stack: "kserve"}
	images, err := conformance.Images(options)
	if err != nil || len(images) != 1 || !strings.Contains(images[0], "vllm") {
		t.Errorf("got %q and %v, want only the engine's image", images, err)
	}
}
