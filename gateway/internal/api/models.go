package api

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// ModelList is the answer of /v1/models. Its entries stay as the engine wrote them.
type ModelList struct {
	Object string            `json:"object"`
	Data   []json.RawMessage `json:"data"`
}

// ListOf encodes a list of entries.
func ListOf(entries []json.RawMessage) []byte {
	list := ModelList{Object: "list", Data: append([]json.RawMessage{}, entries...)}
	text, _ := json.Marshal(list) // each entry is valid JSON
	return text
}

// EntryIn returns a model's entry in a list that is valid JSON, or nil.
func EntryIn(list []byte, name string) (entry json.RawMessage) {
	Parse(list).Get("data").ForEach(func(_, model gjson.Result) bool {
		if id := model.Get("id"); id.Type == gjson.String && id.Str == name {
			entry = json.RawMessage(model.Raw)
		}
		return entry == nil
	})
	return entry
}

// BareEntry describes a model of which only the name is known.
func BareEntry(name string) json.RawMessage {
	entry, _ := json.Marshal(struct { // strings always encode
		ID      string `json:"id"`
		Object  string `json:"object"`
		Created int64  `json:"created"`
		OwnedBy string `json:"owned_by"`
	}{ID: name, Object: "model", OwnedBy: "assay"})
	return entry
}
