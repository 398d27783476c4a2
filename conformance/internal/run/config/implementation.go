package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/prose"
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
	Features []string `json:"features"`
}

// loadOperator reads such a file. With no path, the operator is the reference one.
func loadOperator(path string) (harness.Operator, error) {
	if path == "" {
		return harness.ReferenceOperator, nil
	}
	var file implementation
	if err := readYAML(path, &file); err != nil {
		return harness.Operator{}, err
	}
	operator, err := file.operator()
	if err != nil {
		return operator, fmt.Errorf("%s: %w", path, err)
	}
	return operator, nil
}

func (i implementation) operator() (operator harness.Operator, err error) {
	if i.Name == "" || i.Operator.Namespace == "" || i.Operator.Selector == "" {
		return operator, errors.New("name, operator.namespace and operator.selector are all required")
	}
	if strings.EqualFold(i.Name, harness.ReferenceOperator.Name) {
		return operator, fmt.Errorf("the name %q belongs to the reference operator, which needs no such file", i.Name)
	}
	if _, err := labels.Parse(i.Operator.Selector); err != nil {
		return operator, fmt.Errorf("operator.selector: %w", err)
	}
	operator = harness.Operator{Name: i.Name, Namespace: i.Operator.Namespace, Selector: i.Operator.Selector}
	operator.Features, err = parseFeatures(i.Features)
	return operator, err
}

func parseFeatures(names []string) (features []harness.Feature, err error) {
	for _, name := range names {
		feature := harness.Feature(strings.ToLower(name))
		if !slices.Contains(harness.Features, feature) {
			return nil, fmt.Errorf("unknown feature %q: the features are %s", name, prose.List(harness.Features))
		}
		features = append(features, feature)
	}
	return features, nil
}
