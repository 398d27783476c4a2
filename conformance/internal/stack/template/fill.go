package template

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// A template is parsed first, and values then take the place of its placeholders in the tree. No value is ever read
// as YAML, or searched for further placeholders.

// placeholder matches ${NAME} and ${NAME:text}, and also $${, which stands for a plain ${.
var placeholder = regexp.MustCompile(`\$\$\{|\$\{([^{}]*?)(:text)?\}`)

// mergeKey gives an object the fields of a value, besides those that it has itself.
const mergeKey = "$merge"

// fill returns a copy of a node with the values in place. It is nil for a placeholder whose value is absent, and the
// field or item is then left out. at is the node's path, for a message.
func (v values) fill(node any, at *field.Path) (any, error) {
	switch node := node.(type) {
	case map[string]any:
		return v.fillObject(node, at)
	case []any:
		return v.fillList(node, at)
	case string:
		filled, err := v.fillText(node)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", at, err)
		}
		return filled, nil
	}
	return node, nil
}

func (v values) fillObject(object map[string]any, at *field.Path) (map[string]any, error) {
	filled := map[string]any{}
	var mistakes []error
	// The merge comes first, so that the object's own fields win.
	own := slices.DeleteFunc(slices.Sorted(maps.Keys(object)), func(key string) bool { return key == mergeKey })
	for _, key := range slices.Insert(own, 0, mergeKey) {
		value, err := v.fill(object[key], at.Child(key))
		merged, isObject := value.(map[string]any)
		switch {
		case err != nil:
			mistakes = append(mistakes, err)
		case key == mergeKey && (isObject || value == nil):
			maps.Copy(filled, merged)
		case strings.Contains(key, "$"):
			mistakes = append(mistakes, fmt.Errorf("%s: expected a plain key, or %s with an object", at.Child(key), mergeKey))
		case value != nil:
			filled[key] = value
		}
	}
	return filled, errors.Join(mistakes...)
}

// fillList puts the items of a value that is a list in the place of its placeholder.
func (v values) fillList(list []any, at *field.Path) ([]any, error) {
	filled := []any{}
	var mistakes []error
	for i, item := range list {
		value, err := v.fill(item, at.Index(i))
		items, isList := value.([]any)
		_, wasText := item.(string)
		switch {
		case err != nil:
			mistakes = append(mistakes, err)
		case isList && wasText:
			filled = append(filled, items...)
		case value != nil:
			filled = append(filled, value)
		}
	}
	return filled, errors.Join(mistakes...)
}

// fillText keeps the type of a value whose placeholder stands alone.
func (v values) fillText(text string) (any, error) {
	match := placeholder.FindStringSubmatch(text)
	if match == nil || match[0] != text || !isValue(match[1]) {
		return v.inText(text)
	}
	value := v[match[1]]
	if asText := match[2] != ""; asText && value != nil {
		return v.inText(text)
	}
	return runtime.DeepCopyJSONValue(value), nil
}

// inText puts words and numbers in the place of the placeholders in a text.
func (v values) inText(text string) (_ string, err error) {
	if strings.Contains(placeholder.ReplaceAllString(text, ""), "${") {
		return "", fmt.Errorf("%.80q has a ${ with no }; write $${ for a plain ${", text)
	}
	filled := placeholder.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$${" {
			return "${"
		}
		name := placeholder.FindStringSubmatch(match)[1]
		switch value := v[name].(type) {
		case string, int64, bool:
			return fmt.Sprint(value)
		}
		if isValue(name) {
			err = fmt.Errorf("%s may be absent, a list or an object, so it cannot be part of a text", match)
		} else {
			err = unknownValue(name)
		}
		return ""
	})
	return filled, err
}

// namesIn lists the values that a document uses.
func namesIn(document []byte) (names []string) {
	for _, match := range placeholder.FindAllSubmatch(document, -1) {
		names = append(names, string(match[1]))
	}
	return names
}
