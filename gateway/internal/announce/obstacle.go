package announce

import (
	"context"
	"time"

	"github.com/assay-project/assay/gateway/internal/demand"
	"github.com/assay-project/assay/internal/launch/wire"
)

// obstaclePeriod is how often a gateway asks while its service is being woken.
const obstaclePeriod = time.Second

// FollowObstacle tells the tracker what keeps the backend from starting, until ctx ends. It asks only during a wake.
func FollowObstacle(ctx context.Context, tracker *demand.Tracker, read func(context.Context) (wire.Obstacle, error)) {
	for ctx.Err() == nil {
		rise := tracker.Rise()
		var obstacle wire.Obstacle
		var err error
		if tracker.Waking() {
			obstacle, err = read(ctx)
		}
		tracker.SetObstacle(obstacle)
		if err != nil { // requests are served all the same, so it is not worth a warning
			sleep(ctx, lastRetry)
		}
		select {
		case <-rise:
		case <-time.After(obstaclePeriod):
		case <-ctx.Done():
		}
	}
}
