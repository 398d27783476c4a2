package conformance

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/conformance/internal/kube"
)

const maxFileBytes = 256 << 10

// applyConfig sets fs from a YAML file, but for the flags that the user gave.
func applyConfig(path string, fs *flag.FlagSet, given []assignment) error {
	var file map[string]values
	if err := readYAML(path, &file); err != nil {
		return err
	}
	var known []string
	fs.VisitAll(func(f *flag.Flag) { known = append(known, f.Name) })
	for _, key := range slices.Sorted(maps.Keys(file)) {
		option := fs.Lookup(key)
		if option == nil {
			return fmt.Errorf("%s: unknown option %q: the options are %s", path, key, strings.Join(known, ", "))
		}
		if _, repeats := option.Value.(*list); len(file[key]) > 1 && !repeats {
			return fmt.Errorf("%s: %s takes one value, not a list", path, key)
		}
		if slices.ContainsFunc(given, func(a assignment) bool { return a.name == key }) {
			continue
		}
		for _, value := range file[key] {
			if err := fs.Set(key, value); err != nil {
				return fmt.Errorf("%s: %q is no value for %s: %w", path, value, key, err)
			}
		}
	}
	return nil
}

// values is a scalar, or a list of them, as the text that a flag would be given.
type values []string

func (v *values) UnmarshalJSON(data []byte) error {
	items := []json.RawMessage{data}
	if data[0] == '[' || string(data) == "null" {
		items = nil
		if err := json.Unmarshal(data, &items); err != nil {
			return err
		}
	}
	for _, item := range items {
		text := string(item)
		switch item[0] {
		case '{', '[':
			return errors.New("an option's value cannot be nested; quote text that holds a colon")
		case '"':
			if err := json.Unmarshal(item, &text); err != nil {
				return err
			}
		}
		*v = append(*v, text)
	}
	return nil
}

// readYAML reads a file that a user wrote. Unknown and repeated fields are errors.
func readYAML[T any](path string, into *T) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return err
	}
	if len(text) > maxFileBytes {
		return fmt.Errorf("%s is larger than the limit of %d KiB", path, maxFileBytes>>10)
	}
	// UnmarshalStrict would read the first document, and drop the others unseen.
	if documents, _ := kube.Decode(text); len(documents) > 1 {
		return fmt.Errorf("%s holds more than one YAML document; remove the --- between them", path)
	}
	if err := yaml.UnmarshalStrict(text, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
