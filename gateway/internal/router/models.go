package router

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/assay-project/assay/gateway/internal/api"
	"github.com/assay-project/assay/gateway/internal/auth"
)

const (
	// maxQuestions is how many gateways are asked for their models at a time, for all clients together.
	maxQuestions = 64
	// questionTimeout bounds the wait for one gateway, and surveyTimeout that for all of them.
	questionTimeout = 2 * time.Second
	surveyTimeout   = 10 * time.Second
)

// listing is what one service shows to one client.
type listing struct {
	entries []json.RawMessage
	// refused is true if the service asks for a key, and the client's is not one of its own.
	refused bool
}

type listings []listing

// isLockedOut reports whether the client's key was refused, and opens no model.
func (all listings) isLockedOut() bool {
	wasRefused := func(l listing) bool { return l.refused }
	return len(all.entries()) == 0 && slices.ContainsFunc(all, wasRefused)
}

func (all listings) entries() (entries []json.RawMessage) {
	for _, l := range all {
		entries = append(entries, l.entries...)
	}
	return entries
}

func (r *request) listModels() {
	all := r.survey(r.routes.services)
	if all.isLockedOut() {
		r.FailUnauthorized()
		return
	}
	r.Answer(http.StatusOK, api.ListOf(all.entries()))
}

func (r *request) describeModel(name string) {
	if owner := r.routes.byModel[name]; owner != nil {
		if entries := r.survey([]*service{owner}).entries(); len(entries) > 0 {
			r.Answer(http.StatusOK, entries[slices.Index(owner.models, name)])
			return
		}
	}
	r.refuseModel(name)
}

// survey asks each service's gateway for its models, which wakes nothing. Only a gateway can judge a key.
func (r *request) survey(services []*service) listings {
	ctx, cancel := context.WithTimeout(r.Request.Context(), surveyTimeout)
	defer cancel()
	all := make(listings, len(services))
	var asking sync.WaitGroup
	for i, s := range services {
		if r.questions.Acquire(ctx, 1) != nil {
			all[i] = s.listingFrom(0, nil)
			continue
		}
		header := r.headerFor(s)
		asking.Go(func() {
			defer r.questions.Release(1)
			all[i] = s.ask(ctx, header)
		})
	}
	asking.Wait()
	return all
}

// headerFor has the client's key only for a service that asks for one. Any other would pass it on to its engine.
func (r *request) headerFor(s *service) http.Header {
	header := http.Header{}
	for _, name := range auth.Headers {
		if values := r.Request.Header[name]; s.keyRequired && values != nil {
			header[name] = values
		}
	}
	return header
}

func (s *service) ask(ctx context.Context, header http.Header) listing {
	ctx, cancel := context.WithTimeout(ctx, questionTimeout)
	defer cancel()
	status, list, err := s.gateway.Get(ctx, api.ModelsPath, header)
	if err != nil || !json.Valid(list) {
		list = nil
	}
	return s.listingFrom(status, list)
}

// listingFrom takes a gateway's answer, or the status zero if there was none. It lists the names that are routed to
// the service, each as the engine describes it if it does.
func (s *service) listingFrom(status int, list []byte) listing {
	if s.keyRequired && status != http.StatusOK {
		return listing{refused: status == http.StatusUnauthorized}
	}
	var l listing
	for _, name := range s.models {
		entry := api.EntryIn(list, name)
		if entry == nil {
			entry = api.BareEntry(name)
		}
		l.entries = append(l.entries, entry)
	}
	return l
}
