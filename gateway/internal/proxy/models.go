package proxy

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/assay-project/assay/gateway/internal/api"
)

// listTimeout is how long a busy engine is given for its list, before the last one is used.
const listTimeout = time.Second

// listModels is never demand: chat front ends poll this route all day. It also answers for one entry of the list,
// since engines have no such route.
func (r *request) listModels() {
	status, list := r.models(r.Request.Context(), r.Request.Header)
	id := r.Route.ModelID
	if id == "" || status != http.StatusOK {
		r.Answer(status, list)
	} else if entry := api.EntryIn(list, id); entry != nil {
		r.Answer(http.StatusOK, entry)
	} else {
		r.failUnknownModel(id)
	}
}

// RememberModels asks an engine for its list after each wake, until ctx ends. Clients then get that list while the
// backend has no pod, even if none of them asked in time.
func (p *Proxy) RememberModels(ctx context.Context, woke <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-woke:
			p.models(ctx, nil)
		}
	}
}

// models asks a ready engine for its list, and otherwise takes it from memory or the configuration.
func (p *Proxy) models(ctx context.Context, header http.Header) (status int, list []byte) {
	if engine := p.Pool.AnyHost(); engine != nil {
		ctx, cancel := context.WithTimeout(ctx, listTimeout)
		defer cancel()
		status, list, err := engine.Get(ctx, api.ModelsPath, header)
		switch {
		case err != nil || !json.Valid(list):
		case status == http.StatusOK:
			p.modelList.Store(&list)
			return status, list
		case status == http.StatusUnauthorized: // the engine has a key of its own
			return status, list
		}
	}
	if list := p.modelList.Load(); list != nil {
		return http.StatusOK, *list
	}
	var entries []json.RawMessage
	for _, name := range p.Models {
		entries = append(entries, api.BareEntry(name))
	}
	return http.StatusOK, api.ListOf(entries)
}
