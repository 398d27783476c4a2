package backends

import (
	"context"
	"net/http"
	"time"
)

const (
	// Retry periods for a starting pod, with and without requests waiting for it.
	urgentPeriod  = 10 * time.Millisecond
	relaxedPeriod = 100 * time.Millisecond
	// recheckPeriod applies to a pod that we find well and kubelet does not yet, and to one that we cannot probe.
	recheckPeriod = time.Second
	probeTimeout  = 2 * time.Second
)

// probe checks the pod's health whenever kubelet's word is missing or in doubt, until the pod is unlisted.
func (pod *Pod) probe() {
	pool := pod.pool
	for pod.listed.Err() == nil {
		pool.mu.Lock()
		trusted := pod.serving && !pod.suspect
		pool.mu.Unlock()

		var next <-chan time.Time
		switch {
		case trusted:
		case pool.config.HealthPath == "":
			pod.sleep(recheckPeriod)
			pool.change(func() { pod.suspect = false })
			continue
		case pod.probeOnce():
			next = time.After(recheckPeriod)
		default:
			next = time.After(pool.retryPeriod())
		}
		select {
		case <-next:
		case <-pod.doubted:
			pod.sleep(urgentPeriod) // an engine that passes probes but drops requests must not make this spin
		case <-pod.listed.Done():
		}
	}
}

func (pod *Pod) probeOnce() bool {
	ctx, cancel := context.WithTimeout(pod.listed, probeTimeout)
	defer cancel()
	status, _, err := pod.Get(ctx, pod.pool.config.HealthPath, nil)
	passed := err == nil && status < http.StatusBadRequest
	pod.pool.change(func() {
		pod.probed = passed
		// A 4xx comes from a live engine that wants headers which only kubelet sends.
		if err == nil && status < http.StatusInternalServerError {
			pod.suspect = false
		}
	})
	return passed
}

func (pod *Pod) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-pod.listed.Done():
	}
}

func (p *Pool) retryPeriod() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.queue.Len() > 0 {
		return urgentPeriod
	}
	return relaxedPeriod
}
