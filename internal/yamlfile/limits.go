package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// The limits of a file's content. An alias counts each time that it is used, so that a small file cannot unfold into
// a large document.
const (
	maxValues    = 10_000
	maxTextBytes = 2 * maxFileBytes
	maxDepth     = 32
)

// size is what has been counted so far.
type size struct{ values, textBytes int }

// checkDocuments reads data as trees of nodes, in which an alias is only a pointer. Each document must be within the
// limits, and then pass check.
func checkDocuments(data []byte, check func(*yaml.Node) error) error {
	documents := yaml.NewDecoder(bytes.NewReader(data))
	var total size
	for {
		var document yaml.Node
		err := documents.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return notPlainYAML(err)
		}
		if err := total.add(&document, 0); err != nil {
			return err
		}
		if err := check(&document); err != nil {
			return err
		}
	}
}

func (s *size) add(node *yaml.Node, depth int) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	s.values++
	s.textBytes += len(node.Value)
	if depth > maxDepth {
		return fmt.Errorf("line %d: nested deeper than the limit of %d levels", node.Line, maxDepth)
	}
	if s.values > maxValues || s.textBytes > maxTextBytes {
		return fmt.Errorf("line %d: with any aliases unfolded, the file is larger than the limit of %d values or %d KiB",
			node.Line, maxValues, maxTextBytes>>10)
	}
	for _, child := range node.Content {
		if err := s.add(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}
