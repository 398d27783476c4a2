// Package api describes the inference APIs that pass through a gateway or a router: their routes, the few fields of a
// request that matter on the way, their events and their errors.
package api

import (
	"net/http"
	"regexp"
	"strings"
)

// Protocol is the family of a route, which decides how its streams end and what its errors look like.
type Protocol int

const (
	// Plain routes promise no last event.
	Plain Protocol = iota
	// Completions end a stream with [DONE].
	Completions
	// Responses is OpenAI's Responses API, which has named events.
	Responses
	// Messages is Anthropic's Messages API, which has named events.
	Messages
)

// Kind says what a route is for.
type Kind int

const (
	// Unknown is the kind of a path that is not served.
	Unknown Kind = iota
	// Inference routes are the only ones that wake a backend.
	Inference
	// Models is the list of models, or one entry of it.
	Models
	// Stored routes are about a response that one engine keeps in its memory.
	Stored
)

// Route describes a path.
type Route struct {
	Kind     Kind
	Protocol Protocol
	Methods  []string
	// Multipart is true if the body is a form, and not JSON.
	Multipart bool
	// Streams is true if "stream": true in the body asks for an event stream.
	Streams bool
	// ChecksModel is true where vLLM is known to refuse a model that it does not serve.
	ChecksModel bool
	// History is the field of the body that lists the messages of a conversation, if there is one.
	History string
	// ModelID is set if the path names one entry of the list of models.
	ModelID string
}

// ModelsPath lists the models.
const ModelsPath = "/v1/models"

var inferenceRoutes = map[string]Route{
	"/v1/chat/completions":      {Protocol: Completions, Streams: true, ChecksModel: true, History: "messages"},
	"/v1/completions":           {Protocol: Completions, Streams: true, ChecksModel: true},
	"/v1/responses":             {Protocol: Responses, Streams: true, ChecksModel: true, History: "input"},
	"/v1/messages":              {Protocol: Messages, Streams: true, ChecksModel: true, History: "messages"},
	"/v1/messages/count_tokens": {Protocol: Messages},
	"/v1/embeddings":            {ChecksModel: true},
	"/v1/rerank":                {},
	"/v2/rerank":                {},
	"/rerank":                   {},
	"/v1/score":                 {},
	"/score":                    {},
	"/classify":                 {},
	"/pooling":                  {},
	"/tokenize":                 {},
	"/detokenize":               {},
	"/v1/audio/transcriptions":  {Multipart: true},
	"/v1/audio/translations":    {Multipart: true},
}

var (
	onlyPost = []string{http.MethodPost}
	onlyGet  = []string{http.MethodGet}

	// storedPath allows no dot or slash in an ID, so that no path can lead to another route of the engine.
	storedPath    = regexp.MustCompile(`^/v1/responses/[\w-]{1,200}(/cancel|/input_items)?$`)
	storedMethods = map[string][]string{
		"":             {http.MethodGet, http.MethodDelete},
		"/cancel":      onlyPost,
		"/input_items": onlyGet,
	}
)

// RouteOf describes the path of a request.
func RouteOf(request *http.Request) Route {
	path := request.URL.Path
	if route, found := inferenceRoutes[path]; found {
		route.Kind, route.Methods = Inference, onlyPost
		return route
	}
	if match := storedPath.FindStringSubmatch(path); match != nil {
		return Route{Kind: Stored, Protocol: Responses, Methods: storedMethods[match[1]]}
	}

	// Both makers' clients call the remaining paths, and only a header tells them apart.
	var route Route
	if request.Header.Get("Anthropic-Version") != "" {
		route.Protocol = Messages
	}
	id, namesOne := strings.CutPrefix(path, ModelsPath+"/")
	if namesOne {
		route.ModelID = id
	}
	if namesOne || path == ModelsPath {
		route.Kind, route.Methods = Models, onlyGet
	}
	return route
}
