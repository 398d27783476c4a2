package probe

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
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

var (
	imitation     = regexp.MustCompile(`(?i)(^|[^a-z])(stub|fake|mock|sim|simulated|simulator)([^a-z]|$)`)
	releaseNumber = regexp.MustCompile(`^v?\d+\.\d+`)
)

// Engine reads /version and /v1/models. A server that cannot be asked is Unknown, with the reason.
func (c Client) Engine(ctx context.Context) Engine {
	version, versionErr := get[struct {
		Version string `json:"version"`
	}](ctx, c, "/version")
	list, modelsErr := get[struct {
		Data []Model `json:"data"`
	}](ctx, c, "/v1/models")
	e := Engine{Kind: Unknown, Version: excerpt(version.Version, 200), Models: list.Data}
	for _, model := range e.Models {
		if e.Name == "" || imitation.MatchString(model.OwnedBy) {
			e.Name = strings.ToLower(excerpt(model.OwnedBy, 200))
		}
	}
	seen := fmt.Sprintf("/version says %q and /v1/models names the owner %q", e.Version, e.Name)
	switch {
	case imitation.MatchString(e.Version) || imitation.MatchString(e.Name):
		e.Kind, e.Reason = Stub, seen
	case modelsErr != nil:
		e.Reason = modelsErr.Error()
	case e.Name == "llamacpp" || e.Name == "sglang": // these have no /version
		e.Kind, e.Reason = Real, fmt.Sprintf("/v1/models names the owner %q", e.Name)
	case versionErr != nil:
		e.Reason = versionErr.Error()
	case e.Name == "vllm" && releaseNumber.MatchString(e.Version):
		e.Kind, e.Reason = Real, seen
	default:
		e.Reason = seen + ", which is no release of vLLM, SGLang or llama.cpp"
	}
	return e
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
