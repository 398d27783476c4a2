package drain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/assay-project/assay/internal/launch/wire"
)

// ErrDraining is the sidecar's refusal of a lease.
var ErrDraining = errors.New("the pod is draining")

var leaseClient = &http.Client{Transport: &http.Transport{
	DialContext:           (&net.Dialer{Timeout: time.Second}).DialContext,
	ResponseHeaderTimeout: 5 * time.Second,
	DisableKeepAlives:     true,
}}

// Lease keeps a pod's engine alive, up to the drain timeout.
type Lease struct {
	// Ended yields once: true when the sidecar asks for the lease back, false when the connection is lost.
	Ended <-chan bool
	body  io.Closer
}

// Take asks the sidecar at address for a lease, which lasts until Release or the end of ctx.
func Take(ctx context.Context, address string) (*Lease, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+wire.LeasePath, nil)
	if err != nil {
		return nil, err
	}
	response, err := leaseClient.Do(request) //nolint:bodyclose // the open body is the lease
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		if response.StatusCode == http.StatusServiceUnavailable {
			return nil, ErrDraining
		}
		return nil, fmt.Errorf("expected a drain sidecar at %s, got %s", address, response.Status)
	}
	ended := make(chan bool, 1)
	go func() {
		_, err := io.ReadFull(response.Body, make([]byte, len(notice)))
		ended <- err == nil
	}()
	return &Lease{Ended: ended, body: response.Body}, nil
}

// Release tells the sidecar that this gateway has nothing more on the pod.
func (l *Lease) Release() { _ = l.body.Close() }
