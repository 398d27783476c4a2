// Package peers lets every gateway replica know the demand of all. Each streams its own share to whoever asks and
// follows all the others, so there is no aggregator to lose.
package peers

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/assay-project/assay/gateway/internal/demand"
)

const (
	sharePath = "/share"
	// period is well within the time that a finished request lingers, so no activity falls between two shares.
	period = 250 * time.Millisecond
)

// Publisher streams this replica's share as lines of JSON: each period, and at once when demand rises.
func Publisher(tracker *demand.Tracker, inFlight func() map[string]int) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+sharePath, func(w http.ResponseWriter, r *http.Request) {
		control, encoder := http.NewResponseController(w), json.NewEncoder(w)
		for {
			rise := tracker.Rise()
			share := tracker.Share()
			share.InFlight = inFlight()
			_ = control.SetWriteDeadline(time.Now().Add(demand.ShareLifetime))
			if encoder.Encode(share) != nil || control.Flush() != nil {
				return
			}
			select {
			case <-rise:
			case <-time.After(period):
			case <-r.Context().Done():
				return
			}
		}
	})
	return mux
}
