package engine

import (
	"fmt"
	"net/http"
)

// responses is OpenAI's /v1/responses.
type responses struct{}

func responsesAPI(request) dialect { return responses{} }

type response struct {
	ID         string         `json:"id"`
	Object     string         `json:"object"`
	CreatedAt  int64          `json:"created_at"`
	Model      string         `json:"model"`
	Status     string         `json:"status"`
	Incomplete *incomplete    `json:"incomplete_details"`
	Output     []outputItem   `json:"output"`
	Usage      *responseUsage `json:"usage"`
}

type incomplete struct {
	Reason string `json:"reason"`
}

type outputItem struct {
	ID      string     `json:"id"`
	Type    string     `json:"type"`
	Role    string     `json:"role"`
	Status  string     `json:"status"`
	Content []textPart `json:"content"`
}

// textPart is a piece of a message, in this API and in Anthropic's.
type textPart struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type responseUsage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	TotalTokens  int `json:"total_tokens"`
}

// responseEvent has the fields of every event. The one output item and its one part are both at index 0.
type responseEvent struct {
	Type         string      `json:"type"`
	Sequence     int         `json:"sequence_number"`
	Response     *response   `json:"response,omitempty"`
	Item         *outputItem `json:"item,omitempty"`
	ItemID       string      `json:"item_id,omitempty"`
	OutputIndex  int         `json:"output_index"`
	ContentIndex int         `json:"content_index"`
	Part         *textPart   `json:"part,omitempty"`
	Delta        string      `json:"delta,omitempty"`
	Text         string      `json:"text,omitempty"`
}

func (responses) refuse(w http.ResponseWriter, r refusal) { r.write(w) }

func (responses) whole(w http.ResponseWriter, a *answer) { writeJSON(w, http.StatusOK, responseOf(a)) }

func (responses) begin(s *events, a *answer) {
	sendResponseEvent(s, responseEvent{Type: "response.created", Response: responseOf(a)})
	sendResponseEvent(s, responseEvent{Type: "response.in_progress", Response: responseOf(a)})
	sendResponseEvent(s, responseEvent{Type: "response.output_item.added", Item: itemOf(a)})
	sendResponseEvent(s, responseEvent{Type: "response.content_part.added", ItemID: itemID(a), Part: partOf(a)})
}

func (responses) token(s *events, a *answer, token string) {
	sendResponseEvent(s, responseEvent{Type: "response.output_text.delta", ItemID: itemID(a), Delta: token})
}

// end sends response.completed for an incomplete response too, as vLLM does.
func (responses) end(s *events, a *answer) {
	sendResponseEvent(s, responseEvent{Type: "response.output_text.done", ItemID: itemID(a), Text: a.text.String()})
	sendResponseEvent(s, responseEvent{Type: "response.content_part.done", ItemID: itemID(a), Part: partOf(a)})
	sendResponseEvent(s, responseEvent{Type: "response.output_item.done", Item: itemOf(a)})
	sendResponseEvent(s, responseEvent{Type: "response.completed", Response: responseOf(a)})
}

func sendResponseEvent(s *events, event responseEvent) {
	event.Sequence = s.sent
	send(s, event.Type, event)
}

func responseOf(a *answer) *response {
	r := &response{
		ID: fmt.Sprint("resp_stub_", a.number), Object: "response", CreatedAt: a.created, Model: a.model,
		Output: []outputItem{},
	}
	switch a.finish {
	case "":
		r.Status = "in_progress"
		return r
	case finishLength:
		r.Status, r.Incomplete = "incomplete", &incomplete{"max_output_tokens"}
	case finishAbort:
		r.Status = "cancelled"
	default:
		r.Status = "completed"
	}
	r.Output = append(r.Output, *itemOf(a))
	r.Usage = &responseUsage{a.usage.PromptTokens, a.usage.CompletionTokens, a.usage.TotalTokens}
	return r
}

func itemID(a *answer) string { return fmt.Sprint("msg_stub_", a.number) }

func itemOf(a *answer) *outputItem {
	item := &outputItem{ID: itemID(a), Type: "message", Role: "assistant", Status: "in_progress", Content: []textPart{}}
	if a.finish != "" {
		item.Status, item.Content = "completed", []textPart{*partOf(a)}
	}
	return item
}

func partOf(a *answer) *textPart { return &textPart{"output_text", a.text.String()} }
