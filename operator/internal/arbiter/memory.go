package arbiter

import (
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/internal/sharing"
)

// memory is what one round leaves for the next. After a restart it is empty, which costs at most a few seconds.
type memory struct {
	// firstSeen has the moment at which each backend pod appeared. Its creation time has only whole seconds.
	firstSeen map[types.UID]time.Time
	ledger    sharing.Ledger
	// waits are those of the services that had a waiting pod in the last round.
	waits map[client.ObjectKey]*wait

	// released are pods that were told to stop, which the cache may not show yet.
	released recent[types.UID, bool]
	// protected are services whose disruption budget has refused an eviction.
	protected recent[client.ObjectKey, bool]
	// others is what other workloads use of each node.
	others recent[string, sharing.Resources]
	// volumes are the nodes on which each claim of a waiting pod can be used. A nil selector allows all.
	volumes recent[string, *corev1.NodeSelector]
	// claimed is the most DRA devices that backends have lately held on each node.
	claimed    recent[nodeDevice, int64]
	complaints recent[string, bool]
}

type nodeDevice struct{ node, device string }

// wait is a service's place in the line.
type wait struct {
	// since is when the service began to wait with as many backends as it has now.
	since   time.Time
	holders int

	// The rest is about its waiting pod.
	pod      types.UID
	promised string
	// roomSince is when the promised node was first seen to have the room. It is zero while pods there still stop.
	roomSince time.Time
	// refused are nodes that had the room, and that the scheduler did not use.
	refused recent[string, bool]
}

// recent is a map whose entries expire. Its zero value is ready for use.
type recent[K comparable, V any] struct{ entries map[K]entry[V] }

type entry[V any] struct {
	value V
	until time.Time
}

func (r *recent[K, V]) get(key K, now time.Time) (value V, found bool) {
	if e := r.entries[key]; e.until.After(now) {
		return e.value, true
	}
	return value, false
}

func (r *recent[K, V]) has(key K, now time.Time) bool {
	_, found := r.get(key, now)
	return found
}

func (r *recent[K, V]) put(key K, value V, now time.Time, lifetime time.Duration) {
	if r.entries == nil {
		r.entries = map[K]entry[V]{}
	}
	maps.DeleteFunc(r.entries, func(_ K, e entry[V]) bool { return !e.until.After(now) })
	r.entries[key] = entry[V]{value: value, until: now.Add(lifetime)}
}

// mark puts a key whose value does not matter.
func (r *recent[K, V]) mark(key K, now time.Time, lifetime time.Duration) {
	var zero V
	r.put(key, zero, now, lifetime)
}

// first marks a key, and reports whether it was not marked already.
func (r *recent[K, V]) first(key K, now time.Time, lifetime time.Duration) bool {
	if r.has(key, now) {
		return false
	}
	r.mark(key, now, lifetime)
	return true
}
