package gate

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The limits of a policy. An alias counts each time that it is used, so that a small file cannot unfold into a large
// policy.
const (
	maxEntries   = 256
	maxValues    = 20_000
	maxTextBytes = 2 * maxPolicySize
	// maxDepth is reached only by merges within merges, or by one that holds itself.
	maxDepth = 32
)

// shape compares YAML with the types of a policy before it is decoded, so that an error is in the writer's words.
// It counts what it has seen.
type shape struct{ values, textBytes, depth int }

// checkShape also refuses an empty value, as from a template's variable that was not set. Decoding would pass over
// it, and leave the policy weaker than it looks.
func checkShape(document *yaml.Node) error {
	return new(shape).check(document, reflect.TypeFor[Policy](), "the policy")
}

// check takes the name of the field that holds node.
func (s *shape) check(node *yaml.Node, want reflect.Type, name string) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	s.depth++
	defer func() { s.depth-- }()
	if err := s.count(node); err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	if isEmpty(node) {
		return fmt.Errorf("line %d: the value is empty; give one, or remove the line", node.Line)
	}
	kind, expected := describeType(want, name)
	if node.Kind != kind || kind == yaml.ScalarNode && !fits(node, want) {
		return fmt.Errorf("line %d: %s is %s, expected %s", node.Line, name, describeNode(node), expected)
	}
	if kind == yaml.MappingNode {
		return s.checkFields(node, want, name)
	}
	for _, entry := range node.Content {
		if err := s.check(entry, want.Elem(), "an entry of "+name); err != nil {
			return err
		}
	}
	return nil
}

func (s *shape) count(node *yaml.Node) error {
	s.values++
	s.textBytes += len(node.Value)
	entries := len(node.Content)
	if node.Kind == yaml.MappingNode {
		entries /= 2
	}
	switch {
	case entries > maxEntries:
		return fmt.Errorf("%d entries are more than the limit of %d", entries, maxEntries)
	case s.depth > maxDepth:
		return fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)
	case s.values > maxValues || s.textBytes > maxTextBytes:
		return fmt.Errorf("with its aliases unfolded, the policy is larger than the limit of %d values or %d KiB",
			maxValues, maxTextBytes>>10)
	}
	return nil
}

func (s *shape) checkFields(mapping *yaml.Node, want reflect.Type, name string) error {
	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		if err := s.check(key, reflect.TypeFor[string](), "a field's name"); err != nil {
			return err
		}
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if lines[key.Value] != 0 {
			return fmt.Errorf("line %d: %.60q is already defined at line %d", key.Line, key.Value, lines[key.Value])
		}
		lines[key.Value] = key.Line

		field, err := fieldType(want, key, value)
		if err != nil {
			return fmt.Errorf("line %d: %s has %w", key.Line, name, err)
		}
		if err := s.check(value, field, fmt.Sprintf("%.60s", key.Value)); err != nil {
			return err
		}
	}
	return nil
}

// fieldType returns the type that value must have, under key in a mapping of the type parent.
func fieldType(parent reflect.Type, key, value *yaml.Node) (reflect.Type, error) {
	merges := key.ShortTag() == "!!merge"
	switch {
	case merges && value.Kind == yaml.SequenceNode:
		return reflect.SliceOf(parent), nil
	case merges:
		return parent, nil
	case parent.Kind() == reflect.Map:
		return parent.Elem(), nil
	}
	var known []string
	for field := range parent.Fields() {
		if field.Tag.Get("yaml") == key.Value {
			return field.Type, nil
		}
		known = append(known, field.Tag.Get("yaml"))
	}
	return nil, fmt.Errorf("the unknown field %.60q; the fields are %s", key.Value, strings.Join(known, ", "))
}

// fits reports whether a scalar decodes without loss. The decoder would cut 1.5 to the whole number 1.
func fits(scalar *yaml.Node, want reflect.Type) bool {
	if want.Kind() == reflect.Int && scalar.ShortTag() != "!!int" {
		return false
	}
	return scalar.Decode(reflect.New(want).Interface()) == nil
}

func isEmpty(node *yaml.Node) bool {
	return node.ShortTag() == "!!null" || strings.TrimSpace(node.Value) == "" && len(node.Content) == 0
}

func describeType(t reflect.Type, name string) (yaml.Kind, string) {
	switch t.Kind() {
	case reflect.Slice:
		return yaml.SequenceNode, fmt.Sprintf(`a list: write %s: [a, b], or start each entry with "- "`, name)
	case reflect.Map: // only a device's stack is one
		return yaml.MappingNode, `fields, each as "name: value"; to name the serving stack, put stack beside devices`
	case reflect.Struct:
		return yaml.MappingNode, `fields, each as "name: value"`
	case reflect.Bool:
		return yaml.ScalarNode, "true or false, without quotes"
	case reflect.Int:
		return yaml.ScalarNode, "a whole number, without quotes"
	case reflect.Float64:
		return yaml.ScalarNode, "a number, without quotes or a unit"
	}
	return yaml.ScalarNode, "one value; quote text that holds a colon or brackets"
}

func describeNode(node *yaml.Node) string {
	switch node.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "a set of fields"
	}
	return fmt.Sprintf("%.60q", node.Value)
}
