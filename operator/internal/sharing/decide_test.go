package sharing_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/assay-project/assay/operator/internal/sharing"
)

const gpu = "example.com/gpu"

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func ago(seconds int) time.Time { return noon.Add(-time.Duration(seconds) * time.Second) }

// model builds a Service in one expression.
type model struct{ *Service }

func idle(name string, seconds int) model {
	return model{&Service{Name: name, IdleSince: ago(seconds)}}
}

func busy(name string, wanted int) model { return model{&Service{Name: name, Wanted: wanted}} }

// holds adds a backend that has been ready for a minute.
func (m model) holds(node string, devices int64) model {
	pod := fmt.Sprint(m.Name, len(m.Holders))
	m.Holders = append(m.Holders, Holder{Pod: pod, Node: node, Uses: Resources{gpu: devices}, ReadySince: ago(60)})
	return m
}

func (m model) waits(seconds int, devices int64, nodes ...string) model {
	m.Waiter = &Waiter{
		Pod: m.Name + "-next", Needs: Resources{gpu: devices}, Device: gpu, Nodes: nodes, Since: ago(seconds),
		Slack: 300 * time.Second, CanReserve: true,
	}
	return m
}

func (m model) with(edit func(*Service)) model {
	edit(m.Service)
	return m
}

func (m model) slice(d time.Duration) model { return m.with(func(s *Service) { s.TimeSlice = d }) }
func (m model) priority(p int32) model      { return m.with(func(s *Service) { s.Priority = p }) }
func (m model) min(n int) model             { return m.with(func(s *Service) { s.Min = n }) }

func (m model) group(name string) model { return m.with(func(s *Service) { s.Group = name }) }
func (m model) broken() model           { return m.with(func(s *Service) { s.Broken = true }) }

// loaded says how long the last backend took to load, and how long ago that ended.
func (m model) loaded(seconds, since int) model {
	last := &m.Holders[len(m.Holders)-1]
	last.LoadTime, last.ReadySince = time.Duration(seconds)*time.Second, ago(since)
	return m
}

func (m model) loading() model {
	m.Holders[len(m.Holders)-1].ReadySince = time.Time{}
	return m
}

func (m model) failing() model {
	m.Holders[len(m.Holders)-1].Failing = true
	return m.loading()
}

func clusterOf(free int64, services ...model) Cluster {
	cluster := Cluster{Now: noon, Free: map[string]Resources{"x": {gpu: free}, "y": {}}}
	for _, m := range services {
		cluster.Services = append(cluster.Services, m.Service)
	}
	return cluster
}

// describe writes each promise as SERVICE@NODE, followed by the pods that are released for it.
func describe(promises []Promise) string {
	var all []string
	for _, promise := range promises {
		text := promise.Service.Name + "@" + promise.Node
		for _, release := range promise.Releases {
			text += " -" + release.Holder.Pod
		}
		if !promise.Nominate {
			text += " later"
		}
		all = append(all, text)
	}
	return strings.Join(all, ", ")
}

func TestWhoIsReleasedForWhom(t *testing.T) {
	waiter := func() model { return busy("w", 1).waits(5, 1, "x", "y") }
	for _, c := range []struct {
		name     string
		free     int64 // on node x; node y has none
		services []model
		want     string
	}{
		{"the longest idle, on whichever node", 0,
			[]model{waiter(), idle("a", 10).holds("x", 1), idle("b", 20).holds("y", 1), idle("c", 5).holds("y", 1)},
			"w@y -b0"},
		{"none on a node that the pod cannot use", 0,
			[]model{busy("w", 1).waits(5, 1, "x"), idle("a", 10).holds("x", 1), idle("b", 20).holds("y", 1)},
			"w@x -a0"},
		{"none while a device is free", 1, []model{waiter(), idle("a", 10).holds("x", 1)}, "w@x"},
		{"a free device counts for one pod only", 1,
			[]model{waiter(), busy("v", 1).waits(1, 1, "x"), idle("a", 10).holds("x", 1)}, "w@x, v@x -a0 later"},
		{"none where all of them would not be enough", 0,
			[]model{busy("w", 1).waits(5, 2, "x", "y"), idle("a", 10).holds("x", 1), idle("b", 20).holds("y", 1)}, ""},
		{"only what the free devices leave to be found", 1,
			[]model{busy("w", 1).waits(5, 2, "x"), idle("a", 10).holds("x", 1), idle("b", 20).holds("x", 1)},
			"w@x -b0"},
		{"no small one beside a large one that is enough", 0,
			[]model{busy("w", 1).waits(5, 2, "x"), idle("a", 20).holds("x", 1), idle("b", 10).holds("x", 2)},
			"w@x -b0"},
		{"the one that also frees the memory that is needed", 0,
			[]model{
				waiter().with(func(s *Service) { s.Waiter.Needs["memory"] = 8 }), idle("a", 20).holds("x", 1),
				idle("b", 10).holds("x", 1).with(func(s *Service) { s.Holders[0].Uses["memory"] = 8 }),
			}, "w@x -b0"},
		{"none with another kind of device", 0,
			[]model{waiter(), idle("a", 10).holds("x", 1).with(func(s *Service) { s.Holders[0].Uses = Resources{"npu": 1} })},
			""},
		{"none that has opted out", 0,
			[]model{waiter(), idle("a", 10).holds("x", 1).with(func(s *Service) { s.Keeps = true })}, ""},
		{"none of another group", 0,
			[]model{waiter(), idle("a", 10).holds("x", 1).with(func(s *Service) { s.Group = "other" })}, ""},
		{"never below the minimum, over several promises", 0,
			[]model{waiter(), busy("v", 1).waits(1, 1, "x"), idle("a", 10).holds("x", 1).holds("x", 1).min(1)},
			"w@x -a0"},
		{"never below the minimum, within one promise", 0,
			[]model{busy("w", 1).waits(5, 2, "x"), idle("a", 10).holds("x", 1).holds("x", 1).min(1)}, ""},
		{"none for a pod that nobody waits for", 0,
			[]model{idle("w", 1).waits(5, 1, "x"), idle("a", 100).holds("x", 1)}, ""},

		{"priority goes before waiting time", 0,
			[]model{waiter(), busy("v", 1).waits(1, 1, "x").priority(1), idle("a", 10).holds("x", 1)}, "v@x -a0"},
		{"the longer wait goes first", 0,
			[]model{waiter(), busy("z", 1).waits(9, 1, "x"), idle("a", 10).holds("x", 1)}, "z@x -a0"},
		{"a promise is kept", 1,
			[]model{waiter(), busy("z", 1).waits(1, 1, "x").with(func(s *Service) { s.Waiter.Promised = "x" })}, "z@x"},
		{"a service gets its minimum back first", 1, []model{waiter(), idle("z", 1).waits(1, 1, "x").min(1)}, "z@x"},
		{"a first replica goes before a second", 1, []model{waiter(), busy("z", 2).holds("y", 1).waits(9, 1, "x")}, "w@x"},
		{"a second replica does not displace a model that was just used", 0,
			[]model{busy("w", 2).holds("y", 1).waits(5, 1, "x"), idle("a", 29).holds("x", 1)}, ""},
		{"a second replica displaces a model that has long been idle", 0,
			[]model{busy("w", 2).holds("y", 1).waits(5, 1, "x"), idle("a", 30).holds("x", 1)}, "w@x -a0"},

		{"none that is busy", 0, []model{waiter(), busy("a", 1).holds("x", 1)}, ""},
		{"one of the most replicas", 0,
			[]model{waiter(), busy("a", 2).holds("x", 1).holds("x", 1), busy("b", 3).holds("y", 1).holds("y", 1).holds("y", 1)},
			"w@y -b0"},
		{"never the last of several", 0,
			[]model{waiter(), busy("v", 1).waits(1, 1, "x"), busy("a", 2).holds("x", 1).holds("x", 1)}, "w@x -a0"},
		{"a replica that still loads, before one that serves", 0,
			[]model{waiter(), busy("a", 2).holds("x", 1).holds("x", 1).with(func(s *Service) {
				s.Holders[1].ReadySince = time.Time{}
			})},
			"w@x -a1"},
		{"an idle one before one of several", 0,
			[]model{waiter(), busy("a", 2).holds("x", 1).holds("x", 1), idle("b", 1).holds("y", 1)}, "w@y -b0"},
		{"no busy one of a higher priority", 0,
			[]model{waiter(), busy("a", 2).holds("x", 1).holds("x", 1).slice(time.Second).priority(1)}, ""},
		{"no busy one for a pod that cannot reserve its room", 0,
			[]model{waiter().with(func(s *Service) { s.Waiter.CanReserve = false }), busy("a", 2).holds("x", 1).holds("x", 1)},
			""},
		{"no busy one for a second replica", 0,
			[]model{busy("w", 2).holds("y", 1).waits(5, 1, "x"), busy("a", 3).holds("x", 1).holds("x", 1).holds("x", 1)}, ""},

		{"the slice that ended first", 0,
			[]model{waiter(), busy("a", 1).holds("x", 1).slice(time.Minute), busy("b", 1).holds("y", 1).slice(time.Second)},
			"w@y -b0"},
		{"none whose slice still runs", 0, []model{waiter(), busy("a", 1).holds("x", 1).slice(61 * time.Second)}, ""},
		{"a slice does not run while the model loads", 0,
			[]model{waiter(), busy("a", 1).holds("x", 1).slice(1).with(func(s *Service) {
				s.Holders[0].ReadySince = time.Time{}
			})},
			""},
		{"no device is kept free for a large pod", 1,
			[]model{busy("big", 1).waits(9, 2, "x"), busy("w", 1).waits(5, 1, "x"), busy("b", 1).holds("x", 1).slice(time.Hour)},
			"w@x"},
		{"never the only ready replica as one of several", 0,
			[]model{busy("w", 1).waits(5, 1, "x"), busy("a", 2).holds("x", 1).holds("y", 1).loading()}, ""},
		{"a replica that loads does not count towards the minimum", 0,
			[]model{busy("w", 1).waits(5, 1, "x"), idle("a", 99).holds("x", 1).holds("y", 1).loading().min(1)}, ""},

		{"none that has only paused", 0, []model{waiter(), idle("a", 19).holds("x", 1).loaded(10, 60)}, ""},
		{
			"one that has been idle for twice its load", 0, []model{waiter(), idle("a", 20).holds("x", 1).loaded(10, 60)},
			"w@x -a0",
		},
		{
			"a slow one that has been idle for a minute", 0, []model{waiter(), idle("a", 58).holds("x", 1).loaded(600, 60)},
			"w@x -a0",
		},
		{"one that has paused, after a wait of three loads", 0,
			[]model{busy("w", 1).waits(30, 1, "x"), idle("a", 1).holds("x", 1).loaded(10, 20)}, "w@x -a0"},
		{"but not if it has just loaded", 0,
			[]model{busy("w", 1).waits(99, 1, "x"), idle("a", 1).holds("x", 1).loaded(10, 19)}, ""},
		{"a hold time replaces the load's", 0,
			[]model{
				waiter(), idle("a", 99).holds("x", 1).with(func(s *Service) { s.HoldTime = new(time.Hour) }),
				idle("b", 0).holds("y", 1).loaded(10, 0).with(func(s *Service) { s.HoldTime = new(time.Duration(0)) }),
			}, "w@y -b0"},
		{"none that is busy, before half the slack is used", 0,
			[]model{busy("w", 1).waits(149, 1, "x"), busy("a", 1).holds("x", 1).loaded(10, 60)}, ""},
		{"a busy one after that", 0,
			[]model{busy("w", 1).waits(150, 1, "x"), busy("a", 1).holds("x", 1).loaded(10, 60)}, "w@x -a0"},
		{"sooner, if others wait behind", 0,
			[]model{busy("w", 1).waits(120, 1, "x"), busy("v", 1).waits(119, 1, "x"), busy("a", 1).holds("x", 1).loaded(10, 60)},
			"w@x -a0"},
		{"a turn is cut short as the last chance", 0,
			[]model{busy("w", 1).waits(225, 1, "x"), busy("a", 1).holds("x", 1).loaded(100, 60)}, "w@x -a0"},
		{"but not once that has passed", 0,
			[]model{busy("w", 1).waits(300, 1, "x"), busy("a", 1).holds("x", 1).loaded(100, 60)}, ""},
		{
			"a time slice outranks a wait", 0,
			[]model{busy("w", 1).waits(250, 1, "x"), busy("a", 1).holds("x", 1).slice(time.Hour)}, "",
		},

		{"no idle one of a higher priority", 0, []model{waiter(), idle("a", 999).holds("x", 1).priority(100)}, ""},
		{"unless the other would starve", 0,
			[]model{busy("w", 1).waits(150, 1, "x"), idle("a", 999).holds("x", 1).priority(100)}, "w@x -a0"},
		{"the lower priority first", 0,
			[]model{waiter().priority(9), idle("a", 99).holds("x", 1).priority(5), idle("b", 9).holds("y", 1)}, "w@y -b0"},
		{"a higher priority does not wait out a pause", 0,
			[]model{waiter().priority(1), idle("a", 1).holds("x", 1).loaded(10, 60)}, "w@x -a0"},

		{"a pod that cannot start goes first", 0,
			[]model{waiter(), idle("a", 999).holds("x", 1), busy("b", 1).holds("y", 1).failing()}, "w@y -b0"},
		{"a broken service displaces nobody who is in use", 0,
			[]model{busy("w", 1).waits(200, 1, "x").broken(), idle("a", 29).holds("x", 1),
				busy("b", 2).holds("x", 1).holds("x", 1)}, ""},
		{"and is last in line", 1, []model{busy("z", 1).waits(200, 1, "x").broken(), waiter()}, "w@x"},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := clusterOf(c.free, c.services...)
			for range 2 { // the second time shows that the first changed nothing
				if got := describe(new(Ledger).Decide(cluster)); got != c.want {
					t.Errorf("got %q, want %q", got, c.want)
				}
			}
		})
	}
}

func TestFreedRoomStaysWithThePodThatItWasFreedFor(t *testing.T) {
	var ledger Ledger
	expect := func(when string, cluster Cluster, want string) []Promise {
		t.Helper()
		promises := ledger.Decide(cluster)
		if got := describe(promises); got != want {
			t.Fatalf("%s: got %q, want %q", when, got, want)
		}
		return promises
	}
	taker, stranger := busy("w", 1).waits(1, 1, "x"), idle("first", 0).min(1).group("other").waits(999, 1, "x")

	promises := expect("at first", clusterOf(0, taker, stranger, idle("a", 99).holds("x", 1)), "w@x -a0")
	ledger.Released(promises[0].Releases[0], taker.Service, noon)
	stopping := clusterOf(0, taker, stranger)
	stopping.Leaving = []Leaving{{Pod: "a0", Node: "x", Service: "a", Uses: Resources{gpu: 1}}}
	expect("while the backend stops", stopping, "w@x")
	freed := clusterOf(1, taker, stranger)
	expect("once it has gone", freed, "w@x")
	freed.Now = noon.Add(Handover + time.Second)
	expect("if the pod never comes", freed, "first@x")
}

func TestEachReplacementWaitsForItsOwnPredecessor(t *testing.T) {
	var ledger Ledger
	draining, quick := busy("draining", 1).waits(9, 1, "x"), idle("quick", 9).waits(1, 1, "x")
	cluster := clusterOf(0, draining, quick, idle("other", 999).holds("x", 1))
	for _, name := range []string{"draining", "quick"} {
		cluster.Leaving = append(cluster.Leaving, Leaving{
			Pod: name + "-old", Node: "x", Service: name, Uses: Resources{gpu: 1},
		})
	}
	for range 2 {
		if got, want := describe(ledger.Decide(cluster)), "quick@x, draining@x later"; got != want {
			t.Errorf("with %d stopping: got %q, want %q", len(cluster.Leaving), got, want)
		}
		cluster.Leaving, cluster.Free["x"] = cluster.Leaving[:1], Resources{gpu: 1}
	}
}
