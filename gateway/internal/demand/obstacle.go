package demand

import (
	"time"

	"github.com/assay-project/assay/internal/launch/wire"
)

// Waking reports whether there is demand, and no backend that can take requests.
func (t *Tracker) Waking() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.warm && t.total(time.Now()).Demand > 0
}

// Waiting is the number of requests, at all replicas, that are held because no backend can take them.
func (t *Tracker) Waiting() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.warm {
		return 0
	}
	return t.total(time.Now()).Pending
}

// SetObstacle records what keeps the backend from starting. If that lasts, a wake whose clients have left and
// not come back is ended: it would take or keep a device from a service that has clients.
func (t *Tracker) SetObstacle(obstacle wire.Obstacle) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if obstacle != t.obstacle && t.obstacleChanged != nil {
		close(t.obstacleChanged)
		t.obstacleChanged = nil
	}
	t.obstacle = obstacle
	if obstacle.IsLasting() && !t.warm && t.pending == 0 && time.Since(t.lingerUntil) > retryWindow {
		t.wakeUntil, t.retryOwed = time.Time{}, false
	}
}

// Obstacle is why requests are held, as far as that is known.
func (t *Tracker) Obstacle() wire.Obstacle {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.warm {
		return wire.Obstacle{}
	}
	return t.obstacle
}

// ObstacleChanged returns a channel that is closed at the next change. Take it before reading the obstacle.
func (t *Tracker) ObstacleChanged() <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.obstacleChanged == nil {
		t.obstacleChanged = make(chan struct{})
	}
	return t.obstacleChanged
}
