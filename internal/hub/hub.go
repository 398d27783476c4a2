// Package hub speaks the two model hubs' protocols, Hugging Face's and ModelScope's. It looks a model up, downloads
// a pinned one into Assay's cache, and serves that copy to the hubs' own clients.
package hub

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
)

// Kind is a hub's protocol.
type Kind string

// The hubs.
const (
	HuggingFace Kind = "Hugging Face"
	ModelScope  Kind = "ModelScope"
)

// KindOf returns the hub that a model's URI names. It is false for a URI such as pvc://, which needs no hub.
func KindOf(uri string) (Kind, bool) {
	scheme, _, _ := strings.Cut(uri, "://")
	switch scheme {
	case "hf", "huggingface":
		return HuggingFace, true
	case "modelscope":
		return ModelScope, true
	}
	return "", false
}

// The variables from which the hubs' clients take a mirror's address.
const (
	EnvHuggingFace = "HF_ENDPOINT"
	EnvModelScope  = "MODELSCOPE_ENDPOINT"
	// EnvModelScopeDomain is all that ModelScope's client read before 1.38. It has no scheme, and means HTTPS.
	EnvModelScopeDomain = "MODELSCOPE_DOMAIN"
)

// Variable is an environment variable.
type Variable struct{ Name, Value string }

// Variables returns the environment that sends the hub's client to endpoint.
func (k Kind) Variables(endpoint string) []Variable {
	if k == HuggingFace {
		return []Variable{{EnvHuggingFace, endpoint}}
	}
	_, domain, _ := strings.Cut(endpoint, "://")
	return []Variable{{EnvModelScope, endpoint}, {EnvModelScopeDomain, domain}}
}

// Endpoint returns the address that the hub's client would use in an environment: a mirror's, or the hub's own.
func (k Kind) Endpoint(getenv func(name string) string) string {
	return cmp.Or(k.Mirror(getenv), k.PublicEndpoint())
}

// PublicEndpoint is the hub's own address.
func (k Kind) PublicEndpoint() string {
	if k == ModelScope {
		return "https://www.modelscope.cn"
	}
	return "https://huggingface.co"
}

// Mirror returns the mirror that an environment names, or "" if it names none.
func (k Kind) Mirror(getenv func(name string) string) string {
	var mirror string
	switch {
	case k == HuggingFace:
		mirror = getenv(EnvHuggingFace)
	case getenv(EnvModelScope) != "":
		mirror = getenv(EnvModelScope)
	case getenv(EnvModelScopeDomain) != "":
		mirror = "https://" + getenv(EnvModelScopeDomain)
	}
	return strings.TrimRight(mirror, "/")
}

// ParseEndpoint checks a mirror's address as a user typed it, and returns it without a final slash.
// The address ends up in manifests and reports, so it may hold no credentials, and nothing that Kubernetes would
// expand.
func ParseEndpoint(text string) (string, error) {
	text = strings.TrimRight(strings.TrimSpace(text), "/")
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.User != nil || strings.ContainsAny(text, "?#${ ") ||
		address.Scheme != "http" && address.Scheme != "https" {
		return "", errors.New("the hub endpoint must be a URL such as https://hub.example, without credentials or a query")
	}
	return address.String(), nil
}
