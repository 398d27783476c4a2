package api

import (
	"bufio"
	"bytes"
	"slices"

	"github.com/tidwall/gjson"
)

// Event is one server-sent event or comment, with the blank line that ends it.
type Event []byte

// SplitEvents returns a split function for one [bufio.Scanner]. What is left at the end is a token too.
func SplitEvents() bufio.SplitFunc {
	searched := 0 // so that a long event is not searched again after each read
	return func(data []byte, atEOF bool) (advance int, event []byte, err error) {
		for {
			lineEnd := bytes.IndexByte(data[searched:], '\n')
			if lineEnd < 0 {
				break
			}
			searched += lineEnd + 1
			if Event(data[:searched]).IsWhole() {
				advance, searched = searched, 0
				return advance, data[:advance], nil
			}
		}
		if atEOF && len(data) > 0 {
			searched = 0
			return len(data), data, nil
		}
		searched = len(data)
		return 0, nil, nil
	}
}

// IsWhole reports whether the event ends with a blank line.
func (e Event) IsWhole() bool {
	return bytes.HasSuffix(e, []byte("\n\n")) || bytes.HasSuffix(e, []byte("\n\r\n"))
}

// Data is the event's first line of data, or nil. Engines send no more than one.
func (e Event) Data() []byte { return e.field("data:") }

func (e Event) field(prefix string) []byte {
	for line := range bytes.Lines(e) {
		if value, found := bytes.CutPrefix(line, []byte(prefix)); found {
			return bytes.TrimSpace(value)
		}
	}
	return nil
}

// name is that in the event's own field or, for an engine that sends none, the type in its data.
func (e Event) name() string {
	if name := e.field("event:"); name != nil {
		return string(name)
	}
	return Parse(e.Data()).Get("type").Str
}

// Ending is how an event ends its stream.
type Ending int

const (
	// Continues is for an event that more must follow.
	Continues Ending = iota
	// Completes is for the last event of an answer.
	Completes
	// Fails is for an error.
	Fails
)

var endings = map[Protocol]map[string]Ending{
	Responses: {
		"response.completed": Completes, "response.incomplete": Completes, "response.failed": Fails, "error": Fails,
	},
	Messages: {"message_stop": Completes, "error": Fails},
}

// EndingOf says whether an event is the last that its protocol promises.
func (p Protocol) EndingOf(e Event) Ending {
	switch {
	case p == Completions && string(e.Data()) == "[DONE]": // some engines put no blank line after it
		return Completes
	case !e.IsWhole():
		return Continues
	case p == Responses || p == Messages:
		return endings[p][e.name()]
	case bytes.HasPrefix(e, []byte(errorEventPrefix)):
		return Fails
	}
	return Continues
}

// openingEvents can come before the engine has read the prompt.
var openingEvents = []string{
	"response.created", "response.queued", "response.in_progress", "response.output_item.added",
	"response.content_part.added", "message_start", "content_block_start", "ping",
}

// HasContent is false for a comment, and for an event that only announces an answer.
func (p Protocol) HasContent(e Event) bool {
	data := e.Data()
	switch {
	case data == nil:
		return false
	case p == Completions:
		return !namesOnlyTheRole(Parse(data).Get("choices.0.delta"))
	}
	return !slices.Contains(openingEvents, e.name())
}

func namesOnlyTheRole(delta gjson.Result) bool {
	only := delta.Get("role").Exists()
	delta.ForEach(func(name, value gjson.Result) bool {
		only = only && (name.Str == "role" || value.String() == "")
		return only
	})
	return only
}
