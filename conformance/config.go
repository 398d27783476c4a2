package conformance

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-project/assay/internal/yamlfile"
)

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
	document, err := yamlfile.Read(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(document))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
