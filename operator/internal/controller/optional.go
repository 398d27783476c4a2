package controller

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// discoveryInterval limits how often a missing kind is looked for, however many services wait for it.
const discoveryInterval = time.Second

// optionalKind is a kind that the cluster may come to serve after the operator has started.
type optionalKind struct {
	client client.Client
	object client.Object
	watch  func() error

	mu      sync.Mutex // guards the fields below, and makes the call of watch happen once
	watched bool
	missed  time.Time
}

// served reports whether the kind exists, and starts watching it the first time that it does.
func (k *optionalKind) served() (bool, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.watched || time.Since(k.missed) < discoveryInterval {
		return k.watched, nil
	}
	_, err := k.client.IsObjectNamespaced(k.object)
	if meta.IsNoMatchError(err) {
		k.missed = time.Now()
		return false, nil
	}
	if err == nil {
		err = k.watch()
	}
	k.watched = err == nil
	return k.watched, err
}
