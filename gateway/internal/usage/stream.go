package usage

import (
	"bytes"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/assay-project/assay/gateway/internal/api"
)

const includeUsage = `{"include_usage":true}`

// usageKey lacks its first quote, since a search for so common a byte is slow.
var usageKey = []byte(`usage"`)

// Ask returns a copy of a request that has the engine end its stream with the usage. It returns nil if the client has
// asked for that itself, or if the answer has the usage anyway.
func Ask(route api.Route, fields api.Fields, body []byte) []byte {
	if route.Protocol != api.Completions || !fields.Stream {
		return nil
	}
	at := fields.StreamOptions
	if at == (api.Span{}) {
		inside := bytes.IndexByte(body, '{') + 1
		return slices.Concat(body[:inside], []byte(`"stream_options":`+includeUsage+","), body[inside:])
	}

	options := body[at.Start:at.End]
	switch given := api.Parse(options); {
	case given.Type == gjson.Null:
		options = []byte(includeUsage)
	case given.IsObject() && given.Get("include_usage").Type <= gjson.False: // absent, null or false
		// vLLM ignores this option only as long as the other is off. Neither edit can fail on a plain name.
		options, _ = sjson.DeleteBytes(options, "continuous_usage_stats")
		options, _ = sjson.SetBytes(options, "include_usage", true)
	default:
		return nil
	}
	return slices.Concat(body[:at.Start], options, body[at.End:])
}

// ReadEvent takes the next event of a stream, and calls send with each event that the client is to get now.
func (m *Meter) ReadEvent(event api.Event, send func(api.Event)) {
	if bytes.Contains(event, usageKey) {
		data := api.Parse(event.Data())
		for _, path := range []string{"usage", "response.usage", "message.usage"} {
			m.add(data.Get(path))
		}
		if m.Unasked && data.Get("usage").IsObject() && !data.Get("choices.0").Exists() {
			m.moveBack(data)
			m.Release(send)
			return
		}
	}
	m.Release(send)
	if m.Unasked && hasFinishReason(event) {
		m.finish = bytes.Clone(event)
		return
	}
	send(event)
}

// Release sends the event that is held back, if there is one. Call it at the end of the stream.
func (m *Meter) Release(send func(api.Event)) {
	if m.finish != nil {
		send(m.finish)
		m.finish = nil
	}
}

func hasFinishReason(event api.Event) bool {
	_, rest, _ := bytes.Cut(event, []byte(`finish_reason":`))
	return bytes.HasPrefix(bytes.TrimPrefix(rest, []byte(" ")), []byte(`"`))
}

// moveBack gives the finishing chunk what the engine moved from there to the chunk with the usage, because that one
// came last: vLLM's system_fingerprint, and llama.cpp's timings.
func (m *Meter) moveBack(last gjson.Result) {
	if m.finish == nil {
		return
	}
	original := m.finish.Data()
	data := original
	last.ForEach(func(name, value gjson.Result) bool {
		path := gjson.Escape(name.Str)
		if name.Str == "usage" || value.Type == gjson.Null || gjson.GetBytes(data, path).Type != gjson.Null {
			return true
		}
		if amended, err := sjson.SetRawBytes(data, path, []byte(value.Raw)); err == nil {
			data = amended
		}
		return true
	})
	m.finish = bytes.Replace(m.finish, original, data, 1)
}
