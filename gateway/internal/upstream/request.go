package upstream

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// Request is what goes to an engine. Its strings are written as they are, so they must have passed net/http's parser
// or be the gateway's own.
type Request struct {
	Method, Path, Query string
	Header              http.Header
	Body                []byte
}

func (r Request) appendHead(b []byte, host string) []byte {
	b = append(append(append(b, r.Method...), ' '), r.Path...)
	if r.Query != "" {
		b = append(append(b, '?'), r.Query...)
	}
	b = append(append(b, " HTTP/1.1\r\nHost: "...), host...)
	connection := r.Header["Connection"]
	for name, values := range r.Header {
		// The body is sent whole, and the answer must be uncompressed to share a stream with heartbeats.
		if name == "Content-Length" || name == "Expect" || name == "Accept-Encoding" || HopByHop(name, connection) {
			continue
		}
		for _, value := range values {
			b = append(append(append(append(b, "\r\n"...), name...), ": "...), value...)
		}
	}
	if r.Method != http.MethodGet {
		b = strconv.AppendInt(append(b, "\r\nContent-Length: "...), int64(len(r.Body)), 10)
	}
	return append(b, "\r\n\r\n"...)
}

// HopByHop reports whether a header belongs to one connection, given the values of that connection's Connection header.
func HopByHop(name string, connection []string) bool {
	switch name {
	case "Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authenticate", "Proxy-Authorization",
		"Te", "Trailer", "Transfer-Encoding", "Upgrade":
		return true
	}
	for _, value := range connection {
		for token := range strings.SplitSeq(value, ",") {
			if strings.EqualFold(strings.TrimSpace(token), name) {
				return true
			}
		}
	}
	return false
}

// Get fetches a small document, of which it returns the first MiB.
func (h *Host) Get(ctx context.Context, path string, header http.Header) (status int, body []byte, err error) {
	c, err := h.Connect(ctx)
	if err != nil {
		return 0, nil, err
	}
	defer c.Release()
	c.Send(Request{Method: http.MethodGet, Path: path, Header: header})
	response, err := c.Receive(nil) //nolint:bodyclose // released with the connection
	if err != nil {
		return 0, nil, err
	}
	body, err = io.ReadAll(io.LimitReader(c, 1<<20))
	return response.StatusCode, body, err
}
