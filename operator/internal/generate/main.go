// Command generate finishes the CRDs that controller-gen has written, and renders the chart into one plain manifest.
// It runs in the operator's folder.
package main

import (
	"bytes"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/internal/programs"
)

const (
	chartDir     = "chart/assay"
	manifestFile = "install.yaml"
	profilesCRD  = chartDir + "/shared-crds/infrastructure.opendatahub.io_hardwareprofiles.yaml"
)

// The stock pattern of a quantity admits exponents that Go cannot parse, such as 1e1.5, or only in minutes. One stored
// object with such a value would stop the operator from reading any.
var (
	stockExponent = []byte(`([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+)))`)
	safeExponent  = []byte(`([eE](\+|-)?[0-9]{1,2})`)
)

const manifestHeader = `# Generated from the Helm chart by "go generate ./operator". Replace the images at registry.example with your own.
apiVersion: v1
kind: Namespace
metadata:
  name: assay-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
`

func main() {
	if err := errors.Join(tightenQuantities(), serveOlderProfiles()); err != nil {
		log.Fatal(err)
	}
	text, err := manifest(chartDir)
	if err == nil {
		err = os.WriteFile(manifestFile, text, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func tightenQuantities() error {
	files, err := filepath.Glob(chartDir + "/*crds/*.yaml")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err == nil {
			err = os.WriteFile(file, bytes.ReplaceAll(text, stockExponent, safeExponent), 0o644)
		}
		if err != nil {
			return err
		}
	}
	return err
}

// serveOlderProfiles adds v1alpha1, which has the schema of v1.
func serveOlderProfiles() error {
	text, err := os.ReadFile(profilesCRD)
	if err != nil {
		return err
	}
	var crd struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta                            `json:"metadata"`
		Spec            apiextensionsv1.CustomResourceDefinitionSpec `json:"spec"`
	}
	if err := yaml.UnmarshalStrict(text, &crd); err != nil {
		return err
	}
	older := crd.Spec.Versions[0]
	older.Name, older.Storage = "v1alpha1", false
	crd.Spec.Versions = append(crd.Spec.Versions[:1], older)
	if text, err = yaml.Marshal(crd); err != nil {
		return err
	}
	return os.WriteFile(profilesCRD, text, 0o644)
}

func manifest(chart string) ([]byte, error) {
	helm, err := programs.Find("helm")
	if err != nil {
		return nil, err
	}
	command := exec.Command(helm, "template", "assay", chart, "--namespace=assay-system", "--include-crds", "--kube-version=1.34.0")
	command.Stderr = os.Stderr
	objects, err := command.Output()
	return append([]byte(manifestHeader), objects...), err
}
