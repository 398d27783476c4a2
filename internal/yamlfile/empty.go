package yamlfile

import (
	"fmt"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ReadFilled is Read for a file in which every field must have a value. A template whose variable is not set leaves
// one out, and the default that would take its place is seldom what was meant. An empty list, `[]`, is a value.
func ReadFilled(files fs.FS, name string) ([]byte, error) {
	return read(files, name, checkFilled)
}

// checkFilled names the first field at or below node that is null or blank, or that lists such an item.
func checkFilled(node *yaml.Node) error {
	for i, child := range node.Content {
		if isValue := node.Kind == yaml.MappingNode && i%2 == 1; isValue {
			if err := checkField(node.Content[i-1], child); err != nil {
				return err
			}
		}
		if err := checkFilled(child); err != nil {
			return err
		}
	}
	return nil
}

func checkField(key, value *yaml.Node) error {
	if isEmpty(value) {
		return fmt.Errorf("line %d: %s is empty; give it a value, or leave it out", key.Line, key.Value)
	}
	for _, item := range value.Content {
		if value.Kind == yaml.SequenceNode && isEmpty(item) {
			return fmt.Errorf("line %d: an item of %s is empty; give it a value, or leave it out", item.Line, key.Value)
		}
	}
	return nil
}

func isEmpty(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && (node.ShortTag() == "!!null" || strings.TrimSpace(node.Value) == "")
}
