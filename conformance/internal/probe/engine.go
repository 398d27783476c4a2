package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-project/assay/internal/family"
)

// Kind says what is behind an endpoint.
type Kind string

const (
	// Unknown is the default: nothing showed what the server is.
	Unknown Kind = "unknown"
	// Stub is a server that calls itself a stub, fake, mock or simulator.
	Stub Kind = "stub"
	// Real is a server that identifies itself as a known inference engine.
	Real Kind = "real"
)

// Engine is what a server says about itself.
type Engine struct {
	Kind Kind `json:"kind"`
	// Name is the engine's own name for itself, such as "vllm".
	Name    string  `json:"name,omitempty"`
	Version string  `json:"version,omitempty"`
	Models  []Model `json:"models,omitempty"`
	// Described is true if the engine is Real only by a profile's own description of its family.
	Described bool `json:"described,omitempty"`
	// Reason is the evidence for Kind.
	Reason string `json:"reason"`
}

// Model is an entry of /v1/models.
type Model struct {
	ID          string `json:"id"`
	OwnedBy     string `json:"owned_by,omitempty"`
	Root        string `json:"root,omitempty"`
	MaxModelLen int    `json:"max_model_len,omitempty"`
}

var releaseNumber = regexp.MustCompile(`^v?\d+\.\d+`)

// Engine is EngineOf for the built-in families alone.
func (c Client) Engine(ctx context.Context) Engine { return c.EngineOf(ctx, nil) }

// EngineOf asks for the server's name and version. A server that cannot be asked is Unknown, with the reason.
//
// described, unless nil, is one more family to know. It has no say on a server that calls itself an imitation, or
// that has the name of a built-in family.
func (c Client) EngineOf(ctx context.Context, described *family.Family) Engine {
	list, modelsErr := get[struct {
		Data []Model `json:"data"`
	}](ctx, c, "/v1/models")
	e := Engine{Kind: Unknown, Models: list.Data}
	for _, model := range e.Models {
		if e.Name == "" || family.Imitates(model.OwnedBy) {
			e.Name = strings.ToLower(excerpt(model.OwnedBy, 200))
		}
	}
	its, builtIn := family.OwnedBy(e.Name)
	if !builtIn && described != nil && described.Owns(e.Name) {
		its = *described
	}
	path, version, versionErr := c.version(ctx, its)
	e.Version = version

	seen := fmt.Sprintf("/v1/models names the owner %q", e.Name)
	if e.Version != "" {
		seen = fmt.Sprintf("%s says %q and %s", path, e.Version, seen)
	}
	needsVersion := its.Version.Path != "" && !its.Version.Optional
	switch {
	case family.Imitates(e.Version) || family.Imitates(e.Name):
		e.Kind, e.Reason = Stub, seen
	case modelsErr != nil:
		e.Reason = modelsErr.Error()
	case its.Owner == "":
		e.Reason = fmt.Sprintf("%s, which is not that of %s, or of the profile's section `engine`",
			seen, strings.Join(family.Names(), ", "))
	case needsVersion && versionErr != nil:
		e.Reason = versionErr.Error()
	case needsVersion && !releaseNumber.MatchString(e.Version):
		e.Reason = fmt.Sprintf("%s, but %s gives no release number", seen, path)
	case builtIn:
		e.Kind, e.Reason = Real, seen
	default:
		e.Kind, e.Described = Real, true
		e.Reason = seen + ", as the profile's own description of the engine's family expects"
	}
	return e
}

// version asks the family's route. It asks /version first in any case, since an imitation may own up only there.
func (c Client) version(ctx context.Context, of family.Family) (path, version string, err error) {
	for _, path = range slices.Compact([]string{"/version", cmp.Or(of.Version.Path, "/version")}) {
		var page versionPage
		page, err = get[versionPage](ctx, c, path)
		version = excerpt(page.Version, 200)
		if family.Imitates(version) {
			break
		}
	}
	return path, version, err
}

type versionPage struct {
	Version string `json:"version"`
}

func get[T any](ctx context.Context, c Client, path string) (value T, err error) {
	response, err := c.do(ctx, http.MethodGet, path, nil)
	if err != nil {
		return value, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return value, fmt.Errorf("GET %s: expected status 200, got %d", path, response.StatusCode)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxEventBytes)).Decode(&value); err != nil {
		return value, fmt.Errorf("GET %s: expected JSON: %w", path, err)
	}
	return value, nil
}
