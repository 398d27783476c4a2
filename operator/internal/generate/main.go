// Command generate finishes the CRDs that controller-gen has written, and renders the chart into one plain manifest.
// It runs in the operator's folder.
package main

import (
	"errors"
	"log"
	"os"
	"os/exec"

	"github.com/assay-project/assay/internal/programs"
)

const (
	chartDir     = "chart/assay"
	manifestFile = "install.yaml"
	servicesCRD  = chartDir + "/crds/serving.noctaya.io_llmservices.yaml"
	runtimesCRD  = chartDir + "/crds/serving.noctaya.io_inferenceruntimes.yaml"
	routersCRD   = chartDir + "/crds/serving.assay.dev_modelrouters.yaml"
	profilesCRD  = chartDir + "/shared-crds/infrastructure.opendatahub.io_hardwareprofiles.yaml"
)

const manifestHeader = `# Generated from the Helm chart by "go generate ./operator". ` +
	`Replace the images at registry.example with your own.
apiVersion: v1
kind: Namespace
metadata:
  name: assay-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
`

func main() {
	err := errors.Join(
		editCRD(servicesCRD, admitOnlyDecodable),
		editCRD(runtimesCRD, admitOnlyDecodable),
		editCRD(routersCRD, admitOnlyDecodable),
		editCRD(profilesCRD, serveOlderProfiles),
	)
	if err != nil {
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

func manifest(chart string) ([]byte, error) {
	helm, err := programs.Find("helm")
	if err != nil {
		return nil, err
	}
	command := exec.Command(helm, "template", "assay", chart, "--namespace=assay-system", "--include-crds",
		"--kube-version=1.34.0")
	command.Stderr = os.Stderr
	objects, err := command.Output()
	return append([]byte(manifestHeader), objects...), err
}
