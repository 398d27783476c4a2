package exchange

import (
	"context"
	"log/slog"
	"time"

	"github.com/assay-project/assay/gateway/internal/usage"
)

// maxLogged is how much of a client's method and path is logged.
const maxLogged = 200

// Details are what a handler adds to a request's line in the access log. What it leaves empty is left out.
type Details struct {
	Model, KeyName, Service, Backend string
	Tokens                           usage.Tokens
}

// log writes nothing of the body, the query or the headers, which may hold a prompt or a key.
func (x *Exchange) log() {
	now, method, path := time.Now(), x.Request.Method, x.Request.URL.Path
	fields := append(make([]slog.Attr, 0, 12),
		slog.String("client", x.Request.RemoteAddr),
		slog.String("method", method[:min(len(method), maxLogged)]),
		slog.String("path", path[:min(len(path), maxLogged)]),
		slog.Int("status", x.outcome),
		slog.Int64("ms", now.Sub(x.Arrived).Milliseconds()),
	)
	addText := func(name, value string) {
		if value != "" {
			fields = append(fields, slog.String(name, value))
		}
	}
	addText("model", x.Details.Model)
	addText("keyName", x.Details.KeyName)
	addText("service", x.Details.Service)
	addText("backend", x.Details.Backend)
	if tokens := x.Details.Tokens; tokens.Reported {
		fields = append(fields, slog.Int64("inputTokens", tokens.Input), slog.Int64("outputTokens", tokens.Output))
	}

	record := slog.NewRecord(now, slog.LevelInfo, "request", 0)
	record.AddAttrs(fields...)
	_ = x.front.AccessLog.Handle(context.Background(), record) // there is nowhere to report that the log has failed
}
