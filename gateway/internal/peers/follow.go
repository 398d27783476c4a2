package peers

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/assay-project/assay/gateway/internal/affinity"
	"github.com/assay-project/assay/gateway/internal/demand"
	"github.com/assay-project/assay/gateway/internal/kube"
)

var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// Group is the set of gateway replicas, as this one sees it.
type Group struct {
	self          string
	port          int
	tracker       *demand.Tracker
	conversations *affinity.Table
	tasks         sync.WaitGroup

	mu        sync.Mutex // guards the rest
	members   []kube.Endpoint
	following map[member]context.CancelFunc
}

type member struct{ name, address string }

// NewGroup takes this replica's pod name and the port on which all publish. The caller must Close it.
func NewGroup(self string, port int, tracker *demand.Tracker, conversations *affinity.Table) *Group {
	return &Group{
		self: self, port: port, tracker: tracker, conversations: conversations,
		following: map[member]context.CancelFunc{},
	}
}

// Update follows exactly the other replicas among the endpoints. Terminating ones count: they still have requests.
func (g *Group) Update(endpoints []kube.Endpoint) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.members = endpoints
	listed := map[member]bool{}
	for _, e := range endpoints {
		m := member{e.Name, e.AddressAt(g.port)}
		listed[m] = true
		if e.Name != g.self && g.following[m] == nil {
			ctx, cancel := context.WithCancel(context.Background())
			g.following[m] = cancel
			g.tasks.Go(func() { g.follow(ctx, m) })
		}
	}
	for m, cancel := range g.following {
		if !listed[m] {
			cancel()
			delete(g.following, m)
		}
	}
}

// Close stops following.
func (g *Group) Close() {
	g.Update(nil)
	g.tasks.Wait()
}

// Leads reports whether this replica does the work that only one should. Two may both believe so for a moment.
func (g *Group) Leads() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	first := slices.IndexFunc(g.members, kube.Endpoint.TakesTraffic)
	return first < 0 || g.members[first].Name == g.self
}

func (g *Group) follow(ctx context.Context, m member) {
	for warned := time.Now(); ctx.Err() == nil; {
		started := time.Now()
		err := g.listen(ctx, m)
		if time.Since(started) > 2*demand.ShareLifetime { // it had been heard
			warned = time.Now()
		} else if time.Since(warned) > 30*time.Second {
			warned = time.Now()
			slog.Warn("cannot hear a replica, so its demand is not counted", "pod", m.name, "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(period):
		}
	}
}

// listen records shares until the stream ends or falls silent.
func (g *Group) listen(ctx context.Context, m member) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(demand.ShareLifetime, cancel)
	defer silence.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+m.address+sharePath, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("expected a gateway's share, got %s", response.Status)
	}
	for lines := bufio.NewScanner(response.Body); lines.Scan(); silence.Reset(demand.ShareLifetime) {
		var heard update
		if err := json.Unmarshal(lines.Bytes(), &heard); err != nil {
			return err
		}
		g.tracker.SetPeer(m.name, heard.Share)
		g.conversations.Learn(heard.Placed)
	}
	return io.ErrUnexpectedEOF
}
