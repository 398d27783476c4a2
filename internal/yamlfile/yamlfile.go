// Package yamlfile reads the YAML files that users write.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	yamlv2 "go.yaml.in/yaml/v2"
	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

const maxFileBytes = 256 << 10

// Read returns the file's one YAML document as JSON. A repeated key is an error. Errors leave naming the file to the
// caller.
func Read(files fs.FS, name string) ([]byte, error) {
	return read(files, name, func(*yamlv3.Node) error { return nil })
}

func read(files fs.FS, name string, check func(*yamlv3.Node) error) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("larger than the limit of %d KiB", maxFileBytes>>10)
	}
	if err := checkDocuments(data, check); err != nil {
		return nil, err
	}
	document, err := onlyDocument(data)
	if err != nil {
		return nil, err
	}
	return yaml.YAMLToJSON(document)
}

// onlyDocument returns the one document of data that is not empty, wherever it stands.
func onlyDocument(data []byte) ([]byte, error) {
	documents := yamlv2.NewDecoder(bytes.NewReader(data))
	documents.SetStrict(true)
	var filled []map[string]any
	for {
		var fields map[string]any
		err := documents.Decode(&fields)
		mistakes, mistaken := errors.AsType[*yamlv2.TypeError](err)
		switch {
		case errors.Is(err, io.EOF) && len(filled) == 1:
			return yamlv2.Marshal(filled[0])
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("expected one YAML document, got %d", len(filled))
		case mistaken:
			return nil, fmt.Errorf("expected fields as `name: value`, each once: %.200s", mistakes.Errors[0])
		case err != nil:
			return nil, notPlainYAML(err)
		case len(fields) > 0:
			filled = append(filled, fields)
		}
	}
}

func notPlainYAML(err error) error {
	return fmt.Errorf("%w (expected plain YAML; look for tabs, no-break spaces or a Markdown fence)", err)
}
