package config

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/stack/template"
)

// loadStack finds the stack that -stack or -implementation names. With neither, it is Assay's own operator.
func (c *Config) loadStack() error {
	c.Stack = noctaya.Reference()
	named := c.Options.Stack
	switch {
	case named != "" && c.Implementation != "":
		return errors.New("stack and implementation each name what is judged; leave one of them out")
	case c.Implementation != "":
		return c.loadImplementation()
	case named == "" || strings.EqualFold(strings.TrimSpace(named), c.Stack.Name):
		return nil
	}
	folder, err := template.Select(named)
	if err != nil {
		return err
	}
	c.Stack, c.stackFiles = folder.Stack(), folder.Documents()
	return nil
}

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

func (c *Config) loadImplementation() (err error) {
	var file implementation
	if err := readYAML(c.Implementation, &file); err != nil {
		return err
	}
	c.Stack, err = file.stack()
	if err != nil {
		return fmt.Errorf("%s: %w", c.Implementation, err)
	}
	return nil
}

func (i implementation) stack() (none stack.Stack, _ error) {
	if i.Name == "" || i.Operator.Namespace == "" || i.Operator.Selector == "" {
		return none, errors.New("name, operator.namespace and operator.selector are all required")
	}
	if strings.EqualFold(i.Name, noctaya.Reference().Name) {
		return none, fmt.Errorf("the name %q belongs to the reference operator, which needs no such file", i.Name)
	}
	if _, err := labels.Parse(i.Operator.Selector); err != nil {
		return none, fmt.Errorf("operator.selector: %w", err)
	}
	features, err := stack.ParseFeatures(i.Features, stack.Features)
	return noctaya.Implementation(i.Name, i.Operator.Namespace, i.Operator.Selector, features), err
}

func (c Config) refuseForStack(p *problems) {
	if !c.Stack.FromFiles() {
		return
	}
	p.refuse(c.Endpoint != "", "an endpoint is behind no stack; leave out -stack")
	p.refuse(c.ScalerMode != "", "the files of the stack %s choose its scaler; leave out -scaler-mode", c.Stack.Name)
	p.refuse(c.GatewayImage != "", "the stack %s has no gateway of Assay's; leave out -gateway-image", c.Stack.Name)
}

// FindStack returns the stack that a value of -stack names.
func FindStack(nameOrPath string) (stack.Stack, error) {
	c := Config{Options: Options{Stack: FromHome(nameOrPath)}}
	err := c.loadStack()
	return c.Stack, err
}
