// Package usage reads from an engine's answer how many tokens a request took. It counts none itself.
package usage

import (
	"bytes"

	"github.com/tidwall/gjson"

	"github.com/assay-project/assay/gateway/internal/api"
)

// keptBytes is how much of the end of a long answer is kept. Engines put the usage after the output.
const keptBytes = 256 << 10

// Tokens are an engine's own counts. Input includes what came from the engine's cache.
type Tokens struct {
	Input, Output int64
	// Reported is false if the engine gave no counts.
	Reported bool
}

// Meter follows one answer, which is either a body or a stream of events. Its zero value is ready for use.
type Meter struct {
	// Unasked says that the request was changed by [Ask], so the client must not see the result.
	Unasked bool

	tokens Tokens
	body   []byte
	// cut is true if body lacks its beginning.
	cut bool
	// finish is a chunk with a finish reason, which waits for the chunk after it.
	finish api.Event
}

// ReadBody takes the next part of an answer that is no stream.
func (m *Meter) ReadBody(part []byte) {
	m.body = append(m.body, part...)
	if len(m.body) > 2*keptBytes {
		m.body = append(m.body[:0], m.body[len(m.body)-keptBytes:]...)
		m.cut = true
	}
}

// Tokens returns the counts, once the answer has ended.
func (m *Meter) Tokens() Tokens {
	if !m.cut {
		m.add(api.Parse(m.body).Get("usage"))
	} else if start := bytes.LastIndex(m.body, []byte(`"usage"`)); start >= 0 {
		_, value, _ := bytes.Cut(m.body[start:], []byte(":"))
		m.add(api.Parse(value))
	}
	return m.tokens
}

// add takes a usage object of any protocol. Those within one stream are running totals, so the highest counts.
func (m *Meter) add(usage gjson.Result) {
	var input, output, total int64
	usage.ForEach(func(name, count gjson.Result) bool {
		switch name.Str {
		case "prompt_tokens", "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens":
			input += count.Int()
		case "completion_tokens", "output_tokens":
			output += count.Int()
		case "total_tokens":
			total = count.Int()
		default:
			return true
		}
		m.tokens.Reported = true
		return true
	})
	if input == 0 { // a reranker gives only the total
		input = total - output
	}
	m.tokens.Input = max(m.tokens.Input, input)
	m.tokens.Output = max(m.tokens.Output, output)
}
