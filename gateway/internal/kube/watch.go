package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/url"
	"time"
)

const (
	firstRetry = 100 * time.Millisecond
	// lastRetry is long, since every gateway of a cluster retries while its API server is away.
	lastRetry = 30 * time.Second
	// steadyAfter is how long a watch must have lasted for the next retry to be a first one again.
	steadyAfter = 5 * time.Second
	// relistAfter bounds one list and watch.
	relistAfter = 10 * time.Minute
)

// Watch calls update with all of a Service's endpoints, at the start and after each change, until ctx ends.
// While the API server cannot be reached there are no calls, so the last known endpoints stay in use.
func (c *Client) Watch(ctx context.Context, service string, update func([]Endpoint)) {
	path := "/apis/discovery.k8s.io/v1/namespaces/" + url.PathEscape(c.config.Namespace) +
		"/endpointslices?labelSelector=" + url.QueryEscape("kubernetes.io/service-name="+service)
	follow(ctx, c, path, func(all map[string]endpointSlice) { update(flatten(all)) })
}

type named interface{ name() string }

// follow calls update with the objects that a path lists, by name. The path must have a query.
func follow[T named](ctx context.Context, c *Client, path string, update func(map[string]T)) {
	for retry := firstRetry; ; {
		var listed time.Time
		err := listAndWatch(ctx, c, path, func(all map[string]T) {
			listed = cmp.Or(listed, time.Now())
			update(all)
		})
		if !listed.IsZero() && time.Since(listed) > steadyAfter {
			retry = firstRetry
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("cannot watch the cluster", "path", path, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(jittered(retry)):
			retry = min(2*retry, lastRetry)
		}
	}
}

// jittered is between half of a period and all of it, so that gateways which lost the API server together do not
// come back together.
func jittered(period time.Duration) time.Duration { return period - rand.N(period/2) }

func listAndWatch[T named](ctx context.Context, c *Client, path string, update func(map[string]T)) error {
	ctx, cancel := context.WithTimeout(ctx, relistAfter)
	defer cancel()

	listing, err := c.call(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	defer listing.Close()
	var list struct {
		Metadata metadata `json:"metadata"`
		Items    []T      `json:"items"`
	}
	if err := json.NewDecoder(listing).Decode(&list); err != nil {
		return err
	}
	all := map[string]T{}
	for _, item := range list.Items {
		all[item.name()] = item
	}
	update(all)

	events, err := c.call(ctx, http.MethodGet,
		path+"&watch=true&resourceVersion="+url.QueryEscape(list.Metadata.ResourceVersion), nil)
	if err != nil {
		return err
	}
	defer events.Close()
	for decoder := json.NewDecoder(events); ; update(all) {
		var event struct {
			Type   string `json:"type"`
			Object T      `json:"object"`
		}
		if err := decoder.Decode(&event); errors.Is(err, io.EOF) || errors.Is(err, context.DeadlineExceeded) {
			return nil
		} else if err != nil {
			return err
		}
		switch event.Type {
		case "ADDED", "MODIFIED":
			all[event.Object.name()] = event.Object
		case "DELETED":
			delete(all, event.Object.name())
		default: // ERROR: the version has expired
			return nil
		}
	}
}
