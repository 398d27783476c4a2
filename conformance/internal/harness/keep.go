package harness

import (
	"cmp"
	"slices"

	"github.com/assay-project/assay/conformance/internal/evidence"
)

// Keep saves bytes as evidence of the current check, under a path of the given parts, and returns that path.
func (r *Run) Keep(data []byte, parts ...string) string {
	return r.link(r.Evidence.Write(evidence.Name(parts...), data))
}

// KeepJSON is Keep of a value as JSON.
func (r *Run) KeepJSON(value any, parts ...string) string {
	return r.link(r.Evidence.WriteJSON(evidence.Name(parts...), value))
}

// KeepYAML is Keep of a value as YAML.
func (r *Run) KeepYAML(value any, parts ...string) string {
	return r.link(r.Evidence.WriteYAML(evidence.Name(parts...), value))
}

// Lost is the first failure to save evidence. A run that lost some does not pass.
func (r *Run) Lost() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lost
}

func (r *Run) link(path string, err error) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lost = cmp.Or(r.lost, err)
	if err == nil && !slices.Contains(r.linked, path) {
		r.linked = append(r.linked, path)
	}
	return path
}
