package backends

import (
	"errors"
	"log/slog"
	"time"

	"github.com/assay-project/assay/gateway/internal/drain"
)

// attend holds a lease on the pod for as long as requests may run there, and sees the pod's drain through.
func (pod *Pod) attend() {
	defer pod.Close()
	if pod.pool.config.DrainPort == 0 {
		<-pod.listed.Done()
		pod.finishRequests()
		return
	}
	for warned := false; pod.listed.Err() == nil; pod.sleep(pod.pool.retryPeriod()) {
		lease, err := drain.Take(pod.pool.ctx, pod.endpoint.AddressAt(pod.pool.config.DrainPort))
		if err == nil {
			pod.hold(lease)
			continue
		}
		pod.pool.change(func() {
			if errors.Is(err, drain.ErrDraining) {
				pod.lease = leaseRefused
			} else if pod.lease != leaseRefused { // else the sidecar has exited after its drain
				pod.lease = leaseUnreachable
			}
			if pod.lease == leaseUnreachable && pod.serving && !warned {
				warned = true
				slog.Warn("cannot reach the drain sidecar; until it answers, deleting the pod cuts its streams",
					"pod", pod.Name(), "error", err)
			}
		})
	}
}

func (pod *Pod) hold(lease *drain.Lease) {
	defer lease.Release()
	pod.pool.change(func() { pod.lease = leaseHeld })
	select {
	case <-pod.listed.Done():
	case asked := <-lease.Ended:
		if !asked {
			pod.pool.change(func() { pod.lease = leaseUnknown })
			return
		}
	}
	pod.pool.change(func() { pod.lease = leaseRefused })
	pod.finishRequests()
}

// finishRequests waits until a pod that is out of use has no request in flight, or the pool is closed.
func (pod *Pod) finishRequests() {
	pool := pod.pool
	for started := time.Now(); pool.ctx.Err() == nil; {
		pool.mu.Lock()
		idle := pod.inFlight == 0
		pool.mu.Unlock()
		if idle {
			pool.config.OnDrained(time.Since(started))
			return
		}
		select {
		case <-pod.idled:
		case <-pool.ctx.Done():
		}
	}
}
