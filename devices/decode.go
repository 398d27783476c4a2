package devices

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	strictjson "sigs.k8s.io/json"

	"github.com/assay-project/assay/internal/yamlfile"
)

// decode reads one YAML document as the API server would: unknown, repeated and miscased fields are errors.
func decode[T any](f folder, file string) (*T, error) {
	value := new(T)
	document, err := yamlfile.Read(f.files, file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path(file), err)
	}
	unknown, err := strictjson.UnmarshalStrict(document, value)
	if err != nil {
		field := locate[T](document, "", "", "")
		return nil, fmt.Errorf("%s: %s: %w", f.path(file), strings.TrimPrefix(field, "."), err)
	}
	for i := range unknown {
		unknown[i] = fmt.Errorf("%s: %w", f.path(file), unknown[i])
	}
	return value, errors.Join(unknown...)
}

// locate returns the path of the value that T refuses. Durations, quantities and patterns do not say where they
// are, so it tries each child alone, wrapped in the JSON text before and after that leads to it.
func locate[T any](value json.RawMessage, path, before, after string) string {
	refused := func(before string, value json.RawMessage, after string) bool {
		return strictjson.UnmarshalCaseSensitivePreserveInts([]byte(before+string(value)+after), new(T)) != nil
	}
	var fields map[string]json.RawMessage
	var items []json.RawMessage
	if json.Unmarshal(value, &fields) == nil && !refused(before, []byte("{}"), after) {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			key, _ := json.Marshal(name)
			if inside := before + "{" + string(key) + ":"; refused(inside, fields[name], "}"+after) {
				return locate[T](fields[name], path+"."+name, inside, "}"+after)
			}
		}
	} else if json.Unmarshal(value, &items) == nil && !refused(before, []byte("[]"), after) {
		for i, item := range items {
			if refused(before+"[", item, "]"+after) {
				return locate[T](item, fmt.Sprintf("%s[%d]", path, i), before+"[", "]"+after)
			}
		}
	}
	return path
}
