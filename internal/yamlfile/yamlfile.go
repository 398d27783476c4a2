// Package yamlfile reads the YAML files that users write.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	yamlv2 "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"
)

const maxFileBytes = 256 << 10

// Read returns the file's one YAML document as JSON. A repeated key is an error. Errors leave naming the file to the caller.
func Read(files fs.FS, name string) ([]byte, error) {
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
	filled := 0
	for documents := yamlv2.NewDecoder(bytes.NewReader(data)); ; {
		var fields yamlv2.MapSlice
		if err := documents.Decode(&fields); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%w (expected plain YAML; look for tabs, no-break spaces or a Markdown fence)", err)
		}
		filled += min(len(fields), 1)
	}
	if filled != 1 {
		return nil, fmt.Errorf("expected one YAML document, got %d", filled)
	}
	return yaml.YAMLToJSONStrict(data)
}
