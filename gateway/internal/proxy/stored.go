package proxy

import (
	"github.com/assay-project/assay/gateway/internal/api"
	"github.com/assay-project/assay/gateway/internal/backends"
)

// findStored offers a request about a stored response to each engine in turn, until one knows the response.
// It never wakes the backend: what an engine stored has gone with it.
func (r *request) findStored() {
	var asked []*backends.Pod
	for {
		pod := r.Pool.PickOther(asked)
		if pod == nil {
			r.Fail(api.NotFound,
				"No running engine has this response. An engine keeps its responses only until it is scaled in.")
			return
		}
		asked = append(asked, pod)
		r.Demand.Begin()
		found := r.try(pod, nil)
		r.Demand.End(false)
		if found || r.Abandoned() {
			return
		}
	}
}
