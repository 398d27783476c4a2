//go:build lab

package labtest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya/helm"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// sharedDevices is how many the three models of each traffic share.
const sharedDevices = 2

// pace is how one model's client sends.
type pace struct {
	// Its pauses are between least and most. A chat begins its pause only once it has its answer.
	least, most time.Duration
	isChat      bool
}

type traffic struct {
	name   string
	length time.Duration
	paces  [3]pace
}

var (
	everyFewSeconds = pace{least: 3 * time.Second, most: 6 * time.Second}
	chatting        = pace{least: 5 * time.Second, most: 20 * time.Second, isChat: true}
	steadyTraffic   = traffic{"steady", 2 * time.Minute, [3]pace{everyFewSeconds, everyFewSeconds, everyFewSeconds}}
	twoChats        = traffic{
		"chats", 3 * time.Minute, [3]pace{chatting, chatting, {least: 30 * time.Second, most: 30 * time.Second}},
	}
)

// sharingOutcome is what one traffic came to.
type sharingOutcome struct {
	loads, requests, failures int
	// readyShare is the part of the devices' time in which they had a ready backend.
	readyShare  float64
	longestWait time.Duration
}

// BenchmarkThrashing runs three models that load for 10 s on two devices, with default settings. Its baseline is the
// operator of the earlier release, in the same lab.
func BenchmarkThrashing(b *testing.B) {
	source := buildRelease(b, earlierRelease)
	c := startCluster(b, "nvidia", lab.Config{Devices: sharedDevices, WithoutOperator: true})
	c.installEarlier(b, source)
	steadyBefore, chatsBefore := steadyTraffic.run(b, c, "earlier"), twoChats.run(b, c, "earlier")
	c.upgrade(b)
	must(b, kube.Await(b.Context(), "only new operators", 2*time.Minute, func(ctx context.Context) error {
		return c.onlyNewPods(ctx, helm.Namespace)
	}))
	steady, chats := steadyTraffic.run(b, c, "now"), twoChats.run(b, c, "now")

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*steady.readyShare, "steady-%ready")
	b.ReportMetric(100*steadyBefore.readyShare, "steady-%ready-earlier")
	b.ReportMetric(float64(chats.loads), "chats-loads")
	b.ReportMetric(float64(chatsBefore.loads), "chats-loads-earlier")
	if steady.readyShare < 0.6 || 2*chats.loads > chatsBefore.loads || steady.failures+chats.failures > 0 {
		b.Errorf("the targets are 60 %% ready, half of the earlier loads, and no failure; got %+v and %+v", steady, chats)
	}
}

// run counts loads and readiness while requests are sent, and then waits for the last answers.
func (w traffic) run(b *testing.B, c cluster, operator string) (outcome sharingOutcome) {
	ctx, run := b.Context(), c.attempt(b, w.name+"-"+operator, nil)
	var services []*harness.Service
	for i := range w.paces {
		services = append(services, addModel(b, run, fmt.Sprint("model", i), loadingFor(10*time.Second)))
	}

	var clients sync.WaitGroup
	var mu sync.Mutex // guards the outcome's counts of requests
	end := time.Now().Add(w.length)
	for i, service := range services {
		ask := func() {
			record, err := service.Gateway.Answer(ctx, harness.AsStream)
			mu.Lock()
			defer mu.Unlock()
			outcome.requests++
			outcome.longestWait = max(outcome.longestWait, record.End.Sub(record.Start))
			if err != nil {
				outcome.failures++
			}
		}
		clients.Go(func() { w.paces[i].send(rand.New(rand.NewPCG(1, uint64(i))), end, &clients, ask) })
	}
	loads, readyShare := c.watchBackends(b, run.Namespace.Name, end)
	clients.Wait()

	outcome.loads, outcome.readyShare = loads, readyShare
	b.Logf("%s, %s: %+v", w.name, operator, outcome)
	must(b, run.End(ctx))
	return outcome
}

func (p pace) send(random *rand.Rand, end time.Time, clients *sync.WaitGroup, ask func()) {
	for time.Now().Before(end) {
		if p.isChat {
			ask()
		} else {
			clients.Go(ask)
		}
		pause := p.least + time.Duration(random.Int64N(int64(p.most-p.least)+1))
		time.Sleep(min(pause, time.Until(end)))
	}
}

// watchBackends samples a namespace's backend pods until the end. Each that gets a node is a load.
func (c cluster) watchBackends(b *testing.B, namespace string, end time.Time) (loads int, readyShare float64) {
	placed, samples, ready := map[types.UID]bool{}, 0, 0
	for ; time.Now().Before(end); time.Sleep(250 * time.Millisecond) {
		pods, err := c.PodsMatching(b.Context(), namespace, v1alpha1.LabelRuntime)
		must(b, err)
		samples, ready = samples+1, ready+len(kube.ReadyOnly(pods))
		for _, pod := range pods {
			if pod.Spec.NodeName != "" {
				placed[pod.UID] = true
			}
		}
	}
	return len(placed), float64(ready) / float64(samples*sharedDevices)
}
