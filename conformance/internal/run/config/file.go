package config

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

// ApplyFile sets the flags of [Options.FlagSet] from a YAML file, except those that the user gave.
func ApplyFile(path string, fs *flag.FlagSet, given func(name string) bool) error {
	path = FromHome(path)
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
		if len(file[key]) > 1 && !repeats(option) {
			return fmt.Errorf("%s: %s takes one value, not a list", path, key)
		}
		if given(key) {
			continue
		}
		for _, value := range file[key] {
			if err := fs.Set(key, value); err != nil {
				return fmt.Errorf("%s: %q is not a valid value for %s: %w", path, value, key, err)
			}
		}
	}
	return nil
}

func repeats(option *flag.Flag) bool {
	switch option.Value.(type) {
	case *list, *commaList:
		return true
	}
	return false
}

// values is a scalar, or a list of them, as the text that a flag would be given.
type values []string

func (v *values) UnmarshalJSON(data []byte) error {
	items := []json.RawMessage{data}
	if data[0] == '[' {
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

// readYAML reads a file that a user wrote. Unknown, repeated and empty fields are errors.
func readYAML[T any](path string, into *T) error {
	document, err := yamlfile.ReadFilled(os.DirFS(filepath.Dir(path)), filepath.Base(path))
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
