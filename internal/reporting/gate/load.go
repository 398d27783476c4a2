package gate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/assay-project/assay/internal/reporting/input"
	"github.com/assay-project/assay/reports"
)

const maxPolicySize = 256 << 10

// LoadPolicy reads and validates a YAML policy. Paths of keys in it start at its folder, or with "~/" at the home
// folder.
func LoadPolicy(path string) (*Policy, error) {
	path = input.FromHome(path)
	data, err := input.ReadText(path, maxPolicySize)
	if err != nil {
		return nil, fmt.Errorf("policy %s: %w", path, err)
	}
	policy, err := parsePolicy(data)
	if err != nil {
		return nil, fmt.Errorf("policy %s: %w", path, err)
	}
	for i, key := range policy.Keys {
		key = input.FromHome(key)
		if !isPEM(key) && !strings.Contains(key, "://") && !filepath.IsAbs(key) {
			key = filepath.Join(filepath.Dir(path), key)
		}
		policy.Keys[i] = key
	}
	return policy, nil
}

func parsePolicy(data []byte) (*Policy, error) {
	document, err := onlyDocument(data)
	if err != nil {
		return nil, err
	}
	var policy Policy
	if document != nil {
		if err := checkShape(document); err != nil {
			return nil, err
		}
		if err := document.Decode(&policy); err != nil {
			return nil, err
		}
	}
	return &policy, policy.validate()
}

// onlyDocument returns nil if the file has no content. A second document is an error, since to pass over it would
// make a policy weaker than it looks.
func onlyDocument(data []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var only *yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return only, nil
		case err != nil:
			return nil, fmt.Errorf(`%w (if the line looks right, look for tabs, no-break spaces, a Markdown fence, `+
				`or a range such as ">=24.1" without its quotes)`, err)
		case isEmpty(document.Content[0]):
			continue
		case only != nil:
			return nil, fmt.Errorf("line %d: a second YAML document starts; a policy is one document", document.Line)
		}
		only = document.Content[0]
	}
}

// LoadKeys returns the trusted keys. It leaves them in the policy as PEM, so that a KMS is asked only once.
func (p *Policy) LoadKeys() ([]*reports.PublicKey, error) {
	keys := make([]*reports.PublicKey, len(p.Keys))
	for i, ref := range p.Keys {
		var err error
		if isPEM(ref) {
			keys[i], err = reports.ParsePublicKey([]byte(ref))
		} else {
			keys[i], err = reports.LoadPublicKey(ref)
		}
		if err != nil {
			return nil, fmt.Errorf("entry %d of the policy's keys: %w", i+1, err)
		}
		p.Keys[i] = string(keys[i].PEM())
	}
	return keys, nil
}

func isPEM(key string) bool { return strings.Contains(key, "-----BEGIN") }
