package proxy

import (
	"fmt"
	"slices"

	"github.com/assay-project/assay/gateway/internal/api"
)

// infer dispatches a request, unless all that it would wake a backend for is to hear that its model does not exist.
// A ready engine judges names itself.
func (r *request) infer() {
	name := r.Fields.Model
	if r.StrictModels && r.Route.ChecksModel && name != "" && !r.Pool.Warm() && !r.mayServe(name) {
		r.failUnknownModel(name)
		return
	}
	r.Details.Model = r.countedName(name)
	r.dispatch()
}

// mayServe also allows what an engine has listed. That list may be stale, so it never causes a refusal.
func (p *Proxy) mayServe(name string) bool {
	if slices.Contains(p.Models, name) {
		return true
	}
	list := p.modelList.Load()
	return list != nil && api.EntryIn(*list, name) != nil
}

// countedName is the model under which a request counts. Some engines answer to any name, and a client's own text
// must not become a label, so any name that is not served counts as the first that is.
func (p *Proxy) countedName(asked string) string {
	if p.mayServe(asked) {
		return asked
	}
	if len(p.Models) > 0 {
		return p.Models[0]
	}
	if list := p.modelList.Load(); list != nil {
		return api.Parse(*list).Get("data.0.id").Str
	}
	return ""
}

func (r *request) failUnknownModel(name string) {
	r.Fail(api.UnknownModel, fmt.Sprintf("The model %.200q does not exist. /v1/models lists those that do.", name))
}
