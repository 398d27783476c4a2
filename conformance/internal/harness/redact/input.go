package redact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/yamlfile"
	"github.com/assay-project/assay/stacks"
)

// Input is what a user wrote for a run.
type Input struct {
	Profile *devices.Profile
	// Documents are further files, such as a stack's, as JSON.
	Documents [][]byte
	// Names say what was tested and where, such as images and paths. Only credentials in them are withheld.
	Names []string
	// Texts are free text, in which words that look random are withheld too.
	Texts []string
	// Home is the user's home folder.
	Home string
}

// Review registers every part of input that a report may not show. docs/validate/reports.md has the rules.
func (r *Redactor) Review(input Input) {
	v := &review{public: input.Profile.Public}
	v.profile(input.Profile)
	v.documents(input.Documents)
	for _, name := range input.Names {
		v.identity(name)
	}
	for _, text := range input.Texts {
		v.text(text)
	}
	shown := v.shown.String()
	for _, held := range v.held {
		known := builtInValues()[held.value] || len(held.value) >= minLength && strings.Contains(shown, held.value)
		if held.secret || !known {
			r.addAfter(held.after, held.value)
		}
	}
	// A home such as /root names nobody, and a profile that has it means the one in its containers.
	if strings.Count(input.Home, "/") > 1 || !strings.Contains(shown, input.Home) {
		r.hideHome(input.Home)
	}
}

var anyPlaceholder = regexp.MustCompile(`REDACTED-[0-9a-f]{8}`)

// WithoutSecrets returns a text of the profile that is the same whatever its secrets are. A hash of that can be
// published, since no guess of a password can be tested against it. Values that are only unfamiliar stay.
func WithoutSecrets(profile *devices.Profile, text []byte) []byte {
	v := &review{public: profile.Public}
	v.profile(profile)
	return v.withoutSecrets(text)
}

// DocumentsWithoutSecrets is WithoutSecrets for the text of some JSON documents.
func DocumentsWithoutSecrets(documents [][]byte) []byte {
	var v review
	v.documents(documents)
	return v.withoutSecrets(bytes.Join(documents, nil))
}

func (v *review) documents(documents [][]byte) {
	for _, document := range documents {
		v.field("", decode(document))
	}
}

func (v *review) withoutSecrets(text []byte) []byte {
	r := New()
	for _, held := range v.held {
		if held.secret {
			r.addAfter(held.after, held.value)
		}
	}
	return anyPlaceholder.ReplaceAll([]byte(r.ForConsole(string(text))), []byte("REDACTED"))
}

// builtInValues would be withheld, were they not published with Assay.
var builtInValues = sync.OnceValue(func() map[string]bool {
	var v review
	for _, profile := range devices.All() {
		v.profile(profile)
	}
	files, _ := fs.Glob(stacks.Files, "*/*.yaml") // the pattern is valid, and a test reads each file
	for _, file := range files {
		document, _ := yamlfile.Read(stacks.Files, file)
		v.field("", decode(document))
	}
	values := map[string]bool{}
	for _, held := range v.held {
		values[held.value] = true
	}
	return values
})

var (
	identityFields = []string{"name", "image", "uri", "revision"}
	// plainLists are the lists of strings that are not commands. Any other is judged as one.
	plainLists = []string{
		"add", "allowedOrigins", "answers", "drop", "finalizers", "hostMounts", "public", "serviceEnv", "sources",
		"vendor", "crds", "features", "supplies", "caches",
	}
)

// profile judges the documents as JSON, so that no field can be forgotten.
func (v *review) profile(p *devices.Profile) {
	// The engine gets these three as one command line, so a flag in one may have its value in the next.
	v.field("", decode(workload.Documents(workload.Edit(p, workload.Spec.JoinCommandLine))))
}

func (v *review) field(name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			v.text(key)
			switch owner := scalar(value["name"]); {
			case name == "annotations":
				v.setting(key, key, scalar(field))
			case name == "labels", name == "nodeSelector":
				v.text(key + "=" + scalar(field))
			case key == "value" && owner != "": // a variable, or a probe's header
				v.setting(owner, owner, scalar(field))
			default:
				v.field(key, field)
			}
		}
	case []any:
		var words []string
		for _, item := range value {
			if word, isWord := item.(string); isWord && !slices.Contains(plainLists, name) {
				words = append(words, word)
			} else {
				v.field(name, item)
			}
		}
		v.command(words)
	case string:
		if slices.Contains(identityFields, name) {
			v.identity(value)
		} else {
			v.text(value)
		}
	}
}

// decode reads valid JSON, and keeps each number as it was written.
func decode(valid []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(valid))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// scalar is the text of a decoded string or number, and empty for anything else.
func scalar(value any) string {
	switch value.(type) {
	case string, json.Number:
		return fmt.Sprint(value)
	}
	return ""
}
