package kube

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/assay-project/assay/internal/launch/wire"
)

// Announce writes the demand on the gateway's own pod, where the operator reads it.
func (c *Client) Announce(ctx context.Context, pod string, demand wire.Demand) error {
	text, err := json.Marshal(demand)
	if err != nil {
		return err
	}
	return c.annotate(ctx, pod, wire.DemandAnnotation, string(text))
}

type condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
	Reason string `json:"reason"`
}

// Obstacle reads from the LLMService's status what keeps its backend from starting.
func (c *Client) Obstacle(ctx context.Context, service string) (obstacle wire.Obstacle, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	// With the version 0, the API server answers from its cache.
	path := "/apis/serving.noctaya.io/v1alpha1/namespaces/" + url.PathEscape(c.config.Namespace) +
		"/llmservices/" + url.PathEscape(service) + "?resourceVersion=0"
	body, err := c.call(ctx, http.MethodGet, path, nil)
	if err != nil {
		return obstacle, err
	}
	defer body.Close()
	var object struct {
		Status struct {
			Conditions []condition `json:"conditions"`
		} `json:"status"`
	}
	err = json.NewDecoder(body).Decode(&object)
	for _, c := range object.Status.Conditions {
		switch {
		case c.Status != "True":
		case c.Type == "WaitingForDevice":
			obstacle.NoDevice = true
		case c.Type == "Degraded":
			obstacle.Failure = c.Reason
		}
	}
	return obstacle, err
}

type modelRouter struct {
	Metadata metadata `json:"metadata"`
	Status   struct {
		Models []wire.Route `json:"models"`
	} `json:"status"`
}

func (r modelRouter) name() string { return r.Metadata.Name }

// WatchRoutes calls update with a ModelRouter's routes, in the way of [Client.Watch].
func (c *Client) WatchRoutes(ctx context.Context, router string, update func([]wire.Route)) {
	path := "/apis/serving.assay.dev/v1alpha1/namespaces/" + url.PathEscape(c.config.Namespace) +
		"/modelrouters?fieldSelector=" + url.QueryEscape("metadata.name="+router)
	follow(ctx, c, path, func(all map[string]modelRouter) { update(all[router].Status.Models) })
}
