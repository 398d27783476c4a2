package gate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/internal/input"
)

const maxPolicySize = 256 << 10

// LoadPolicy reads and validates a YAML policy. Paths of keys in it start at its folder.
func LoadPolicy(path string) (*Policy, error) {
	var policy *Policy
	data, err := input.ReadText(path, maxPolicySize)
	if err == nil {
		policy, err = parsePolicy(data)
	}
	if err != nil {
		return nil, fmt.Errorf("policy %s: %w", path, err)
	}
	for i, key := range policy.Keys {
		if !isPEM(key) && !strings.HasPrefix(key, reports.EnvKeyPrefix) && !filepath.IsAbs(key) {
			policy.Keys[i] = filepath.Join(filepath.Dir(path), key)
		}
	}
	return policy, nil
}

func parsePolicy(data []byte) (*Policy, error) {
	var policy Policy
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&policy); errors.As(err, new(*yaml.TypeError)) {
		return nil, fmt.Errorf("%w\n(letter case counts in a field's name, true and false take no quotes, and a list is written [a, b])", err)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%w (if the line looks right, look for tabs, no-break spaces or a Markdown fence)", err)
	}
	if err := policy.validate(); err != nil {
		return nil, err
	}
	return &policy, refuseIgnored(data)
}

// refuseIgnored finds what decoding passes over in silence, and would make a policy weaker than it looks: a second
// document, and a value left empty, as by a template's variable that was not set.
func refuseIgnored(data []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for first := true; ; first = false {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		empty := firstEmpty(document.Content[0])
		switch {
		case first && empty != nil:
			return fmt.Errorf("line %d: the value is empty; give one, or remove the line", empty.Line)
		case !first && empty != document.Content[0]:
			return fmt.Errorf("line %d: a second YAML document starts; a policy is one document", document.Line)
		}
	}
}

func firstEmpty(node *yaml.Node) *yaml.Node {
	if node.ShortTag() == "!!null" || strings.TrimSpace(node.Value) == "" && len(node.Content) == 0 {
		return node
	}
	for _, child := range node.Content {
		if empty := firstEmpty(child); empty != nil {
			return empty
		}
	}
	return nil
}

func (p *Policy) trustedKeys() ([]*reports.PublicKey, error) {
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
	}
	return keys, nil
}

func isPEM(key string) bool { return strings.Contains(key, "-----BEGIN") }
