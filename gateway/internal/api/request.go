package api

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

// maxNameBytes is where a model's name is cut off. No served name is as long.
const maxNameBytes = 1 << 10

var byteOrderMark = []byte("\ufeff")

// Fields are what a proxy needs to know of a request's body. Where a field is repeated, the last one counts, as it
// does for engines.
type Fields struct {
	// Model is empty if the body names none, or is not plain enough to tell.
	Model string
	// Stream is true if the client is sure to expect an event stream.
	Stream bool
	// MayStream is also true for what only some engines take as asking for one, such as "stream": 1.
	MayStream bool
	// StreamOptions is where the value of that field lies in the body. It is zero if there is none.
	StreamOptions Span
}

// Span is a range of bytes.
type Span struct{ Start, End int }

// ReadFields takes what it can from a body. A malformed body is the engine's to refuse.
func ReadFields(route Route, header http.Header, body []byte) Fields {
	if route.Multipart {
		return Fields{Model: modelOfForm(header, body), MayStream: true}
	}
	text := bytes.TrimPrefix(body, byteOrderMark)
	offset := len(body) - len(text)
	var fields Fields
	Parse(text).ForEach(func(name, value gjson.Result) bool {
		switch name.Str {
		case "model":
			fields.Model = strings.Clone(value.Str[:min(len(value.Str), maxNameBytes)])
		case "stream":
			fields.Stream = route.Streams && value.Type == gjson.True
			fields.MayStream = value.Type != gjson.False && value.Type != gjson.Null
		case "stream_options":
			start := offset + value.Index
			fields.StreamOptions = Span{Start: start, End: start + len(value.Raw)}
		}
		return true
	})
	return fields
}

// Parse reads JSON in place, since a copy would double the memory of a large body. The text must not change while
// the result is in use.
func Parse(text []byte) gjson.Result {
	return gjson.Parse(unsafe.String(unsafe.SliceData(text), len(text)))
}

func modelOfForm(header http.Header, body []byte) (model string) {
	_, parameters, _ := mime.ParseMediaType(header.Get("Content-Type")) // without a boundary, there are no parts
	form := multipart.NewReader(bytes.NewReader(body), parameters["boundary"])
	for {
		part, err := form.NextPart()
		if err != nil {
			return model
		}
		if part.FormName() == "model" {
			value, _ := io.ReadAll(io.LimitReader(part, maxNameBytes)) // a broken part ends the form
			model = string(value)
		}
	}
}

// CheckSyntax says why no engine could read a body, or returns nil. Python also reads NaN, Infinity and UTF-16, and
// some servers decompress. What succeeds on a warm backend must not be refused on a cold one.
func CheckSyntax(route Route, header http.Header, body []byte) error {
	has := func(text string) bool { return bytes.Contains(body, []byte(text)) }
	if route.Multipart || header.Get("Content-Encoding") != "" || has("NaN") || has("Infinity") || has("\x00") {
		return nil
	}
	return json.Unmarshal(bytes.TrimPrefix(body, byteOrderMark), new(anyValue))
}

// anyValue accepts every JSON value, and keeps no copy of it.
type anyValue struct{}

func (*anyValue) UnmarshalJSON([]byte) error { return nil }
