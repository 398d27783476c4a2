package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
)

// Failure is a kind of error.
type Failure struct {
	Status int
	// Code is OpenAI's "code", and the reason in metrics.
	Code string
}

// The failures that a gateway or a router gives itself.
var (
	InvalidBody        = Failure{http.StatusBadRequest, "invalid_body"}
	ModelMissing       = Failure{http.StatusBadRequest, "model_missing"}
	Unauthorized       = Failure{http.StatusUnauthorized, "unauthorized"}
	ForeignOrigin      = Failure{http.StatusForbidden, "origin_not_allowed"}
	NotFound           = Failure{http.StatusNotFound, "not_found"}
	UnknownModel       = Failure{http.StatusNotFound, "model_not_found"}
	WrongMethod        = Failure{http.StatusMethodNotAllowed, "method_not_allowed"}
	SlowClient         = Failure{http.StatusRequestTimeout, "slow_client"}
	BodyTooLarge       = Failure{http.StatusRequestEntityTooLarge, "body_too_large"}
	NoWebSockets       = Failure{http.StatusUpgradeRequired, "websocket_not_supported"}
	QueueFull          = Failure{http.StatusTooManyRequests, "queue_full"}
	HeldBytesFull      = Failure{http.StatusTooManyRequests, "held_bytes"}
	BackendFailed      = Failure{http.StatusBadGateway, "backend_failed"}
	ColdStart          = Failure{http.StatusServiceUnavailable, "cold_start"}
	ActivationTimeout  = Failure{http.StatusServiceUnavailable, "activation_timeout"}
	CannotStart        = Failure{http.StatusServiceUnavailable, "cannot_start"}
	GatewayUnreachable = Failure{http.StatusServiceUnavailable, "gateway_unreachable"}
	BackendSilent      = Failure{http.StatusGatewayTimeout, "backend_timeout"}
)

// Rejections are the failures that count as refusals in the metrics.
var Rejections = []Failure{
	InvalidBody, Unauthorized, ForeignOrigin, SlowClient, BodyTooLarge, QueueFull, HeldBytesFull, ColdStart,
	ActivationTimeout, CannotStart,
}

// Error is a failure with its message.
type Error struct {
	Failure
	Message string
}

// ErrorOf reads an engine's error, in any of the shapes that engines use. Other text is the message as it stands.
func ErrorOf(status int, body []byte) Error {
	document := Parse(body)
	message := cmp.Or(
		document.Get("error.message").Str,
		document.Get("message").Str, // vLLM before 0.10.1
		document.Get("detail").Str,  // FastAPI
		document.Get("error").Str,
	)
	if status < http.StatusBadRequest || message == "" {
		message = fmt.Sprintf("The backend answered %d instead of a stream: %s", status, bytes.TrimSpace(body))
	}
	if status < http.StatusBadRequest {
		return Error{BackendFailed, message}
	}
	code := cmp.Or(document.Get("error.code").String(), fmt.Sprint(status))
	return Error{Failure{status, code}, message}
}

var (
	// sharedTypes are the names that both makers give to errors.
	sharedTypes = map[int]string{
		http.StatusUnauthorized:    "authentication_error",
		http.StatusForbidden:       "permission_error",
		http.StatusTooManyRequests: "rate_limit_error",
	}
	anthropicTypes = map[int]string{
		http.StatusNotFound:              "not_found_error",
		http.StatusRequestEntityTooLarge: "request_too_large",
		http.StatusServiceUnavailable:    "overloaded_error",
		http.StatusGatewayTimeout:        "timeout_error",
	}
)

func (p Protocol) typeOf(status int) string {
	switch {
	case p == Messages && anthropicTypes[status] != "":
		return anthropicTypes[status]
	case status < http.StatusInternalServerError:
		return cmp.Or(sharedTypes[status], "invalid_request_error")
	case p == Messages:
		return "api_error"
	}
	return "server_error"
}

type errorDetails struct {
	Message string  `json:"message"`
	Type    string  `json:"type"`
	Param   *string `json:"param"`
	Code    string  `json:"code"`
}

// errorDocument is an error in each protocol's shape. OpenAI's clients raise any that has the field "error".
type errorDocument struct {
	// Type is "error" for Anthropic's clients, and in a stream of the Responses API.
	Type  string       `json:"type,omitempty"`
	Error errorDetails `json:"error"`
	// Code and Message are where an event of the Responses API has them.
	Code    string `json:"code,omitempty"`
	Message string `json:"message,omitempty"`
}

type failedEvent struct {
	Type     string `json:"type"`
	Response struct {
		Object string       `json:"object"`
		Status string       `json:"status"`
		Error  errorDetails `json:"error"`
	} `json:"response"`
}

func (p Protocol) documentOf(e Error) errorDocument {
	document := errorDocument{Error: errorDetails{Message: e.Message, Type: p.typeOf(e.Status), Code: e.Code}}
	if p == Messages {
		document.Type = "error"
	}
	return document
}

// ErrorBody is an error as the body of a response.
func (p Protocol) ErrorBody(e Error) []byte {
	body, _ := json.Marshal(p.documentOf(e)) // strings always encode
	return body
}

const errorEventPrefix = "event: error\n"

// ErrorEvents is an error as the end of a stream. No event that would complete the stream follows it.
func (p Protocol) ErrorEvents(e Error) []byte {
	document := p.documentOf(e)
	if p == Responses {
		document.Type, document.Code, document.Message = "error", e.Code, e.Message
	}
	data, _ := json.Marshal(document) // strings always encode
	events := fmt.Appendf(nil, "%sdata: %s\n\n", errorEventPrefix, data)
	if p != Responses {
		return events
	}

	// OpenAI's libraries raise the first event. Codex drops it, and reads this one.
	failed := failedEvent{Type: "response.failed"}
	failed.Response.Object, failed.Response.Status, failed.Response.Error = "response", "failed", document.Error
	data, _ = json.Marshal(failed)
	return fmt.Appendf(events, "event: %s\ndata: %s\n\n", failed.Type, data)
}
