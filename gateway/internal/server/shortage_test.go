package server_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/internal/launch/wire"
)

func TestTheDemandIsAnnouncedInReplicas(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	announced := func(replicas int32) func() bool {
		return func() bool {
			demand := g.cluster.announced.Load()
			return demand != nil && demand.Replicas == replicas
		}
	}
	eventually(t, "an idle service", announced(0))
	for range 5 { // the target is 2
		g.begin(t.Context(), plainBody)
	}
	eventually(t, "three replicas", announced(3))
	eventually(t, "five waiting requests", func() bool { return g.cluster.announced.Load().Waiting == 5 })
}

func TestClientsHearThatNoDeviceIsFree(t *testing.T) {
	t.Parallel()
	holding := startGateway(t, func(c *server.Config) { c.ActivationTimeout = 3 * time.Second })
	rejecting := startGateway(t, rejectCold)
	says := func(r reply, text string) bool { return strings.Contains(r.body, text) }
	equal(t, "a refusal while devices are free", says(rejecting.post(plainBody), "The model is starting"), true)

	holding.cluster.obstacle.Store(&wire.Obstacle{NoDevice: true})
	rejecting.cluster.obstacle.Store(&wire.Obstacle{NoDevice: true})
	eventually(t, "a stream's comment and error", func() bool {
		r := holding.post(streamBody)
		return says(r, ": no device is free\n") && says(r, "No device is free") && says(r, `"activation_timeout"`)
	})
	eventually(t, "a refusal with the cause", func() bool {
		r := rejecting.post(plainBody)
		return r.status == 503 && says(r, "No device is free") && says(r, `"cold_start"`)
	})
}

func TestClientsHearAtOnceThatTheModelCannotStart(t *testing.T) {
	t.Parallel()
	g := startGateway(t) // whose activation timeout outlasts the test's waitLimit
	held := g.begin(t.Context(), streamBody)
	g.awaitPending(1)
	g.cluster.obstacle.Store(&wire.Obstacle{Failure: "PrewarmFailed"})
	equal(t, "a held stream has the cause", strings.Contains(receive(t, "the stream", held).body, "PrewarmFailed"), true)
	receive(t, "a refusal", g.begin(t.Context(), plainBody)).isError(t, 503, "cannot_start")

	// Once it is mended, requests wait again.
	g.cluster.obstacle.Store(nil)
	eventually(t, "a request to be held", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		return (<-g.begin(ctx, plainBody)).err != nil
	})
}

func TestAFailureThatMayPassIsNamedWhileTheRequestWaits(t *testing.T) {
	t.Parallel()
	g := startGateway(t, func(c *server.Config) { c.ActivationTimeout = 3 * time.Second })
	g.cluster.obstacle.Store(&wire.Obstacle{Failure: "ImagePullFailed"})
	body := g.post(streamBody).body
	for _, want := range []string{": the service reports ImagePullFailed\n", "3s. The service reports ImagePullFailed."} {
		equal(t, want, strings.Contains(body, want), true)
	}
}
