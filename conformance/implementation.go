package conformance

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/harness"
)

// implementation is the file that describes another operator of the API.
type implementation struct {
	Name     string `json:"name"`
	Operator struct {
		Namespace string `json:"namespace"`
		// Selector is a label selector for its pods, as kubectl takes it.
		Selector string `json:"selector"`
	} `json:"operator"`
	// Features are the optional behaviours that it has.
	Features []harness.Feature `json:"features"`
}

func loadImplementation(path string) (*implementation, error) {
	var i implementation
	if err := readYAML(path, &i); err != nil {
		return nil, err
	}
	if i.Name == "" || i.Operator.Namespace == "" || i.Operator.Selector == "" {
		return nil, fmt.Errorf("%s: name, operator.namespace and operator.selector are all required", path)
	}
	if strings.EqualFold(i.Name, referenceName) {
		return nil, fmt.Errorf("%s: the name %q belongs to the reference operator, which needs no such file", path, i.Name)
	}
	if _, err := labels.Parse(i.Operator.Selector); err != nil {
		return nil, fmt.Errorf("%s: operator.selector: %w", path, err)
	}
	for n, feature := range i.Features {
		if i.Features[n] = harness.Feature(strings.ToLower(string(feature))); !slices.Contains(harness.Features, i.Features[n]) {
			return nil, fmt.Errorf("%s: unknown feature %q: the features are %q", path, feature, harness.Features)
		}
	}
	return &i, nil
}

// referenceName is what reports call Assay's own operator.
const referenceName = "assay"

// operator describes the implementation under test, before any cluster has been asked.
func (s settings) operator() harness.Operator {
	if i := s.implementation; i != nil {
		return harness.Operator{Name: i.Name, Namespace: i.Operator.Namespace, Selector: i.Operator.Selector, Features: i.Features}
	}
	return harness.Operator{Name: referenceName, Reference: true, Selector: "app.kubernetes.io/name=assay-operator", Features: harness.Features}
}
