//go:build lab

package labtest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

var gateScaling = flag.Bool("gate-scaling", false,
	"have TestABaselineGate run the top level, and bound the times of scaling too (about 35 minutes)")

// The time to the first token under load is left out. On one core it has two values, one for the request whose
// prompt is read first and one for the other, so its median is not steady.
const servingPolicy = `
keys: [%q]
allowSimulated: true
devices:
  - {name: ascend-910b3, level: runtime}
measurements:
  - {name: time-to-first-token, concurrency: 1, maxRegression: 20%%}
  - {name: time-between-tokens, maxRegression: 20%%}
  - {name: tokens-per-second, maxRegression: 20%%}
`

const scalingBounds = `  - {name: cold-start, maxRegression: 20%}
  - {name: scale-out, maxRegression: 20%}
  - {name: release, maxRegression: 20%}
`

// It needs an otherwise idle machine: the engine runs on the CPU, so any other load is a regression.
func TestABaselineGatePassesTheSameStackAndRefusesASlowedOne(t *testing.T) {
	policyText := fmt.Sprintf(servingPolicy, publicKey())
	options := []string{"--level=runtime", "--samples=1"}
	if *gateScaling {
		policyText += scalingBounds
		options = []string{"--level=scale-to-zero", "--only=rendering.,runtime."}
	}
	options = append(options, "--device=ascend-910b3", "--engine=llama.cpp", "--measure")
	policy := filepath.Join(t.TempDir(), "policy.yaml")
	must(t, os.WriteFile(policy, []byte(policyText), 0o644))

	first, baseline := startRun(t, options...)
	first.exits(0)
	second, same := startRun(t, options...)
	second.exits(0)
	t.Log(start(t, "gate", "--policy", policy, "--baseline", baseline, same).exits(0))

	// Nothing in the third run's options or manifests differs, and its checks pass.
	third, slowed := startRun(t, options...)
	if !third.until("measuring;") {
		t.Fatal("the run never began to measure")
	}
	stop := halveEngines(third.cmd.Process.Pid)
	defer stop()
	third.exits(0)
	if stop() == 0 {
		t.Fatal("no engine was found to slow")
	}

	g := NewWithT(t)
	decision := start(t, "gate", "--json", "--policy", policy, "--baseline", baseline, slowed).exits(1)
	t.Log(decision)
	g.Expect(decision).To(MatchRegexp(`at concurrency 1, the median went from [\d.]+ tokens/s to [\d.]+ tokens/s, ` +
		`and \d+ and \d+ samples show a change of -\d\d[.\d]*% \([^)]*\), which is beyond the bound[;"]`))
}

// halveEngines keeps each llama.cpp below a process stopped for half of the time, as a neighbour on its core would.
// stop lets them run, and returns how often one was stopped.
func halveEngines(pid int) (stop func() int) {
	const slice, slicesPerSearch = 10 * time.Millisecond, 100
	done, stops := make(chan struct{}), 0
	var slowing sync.WaitGroup
	slowing.Go(func() {
		for {
			engines := enginesBelow(pid)
			for range slicesPerSearch {
				for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGCONT} {
					for _, engine := range engines {
						if engine.Signal(signal) == nil && signal == syscall.SIGSTOP {
							stops++
						}
					}
					time.Sleep(slice)
				}
			}
			select {
			case <-done:
				return
			default:
			}
		}
	})
	return sync.OnceValue(func() int {
		close(done)
		slowing.Wait()
		return stops
	})
}

// enginesBelow returns handles, which cannot come to mean another process once an engine has exited.
func enginesBelow(pid int) (engines []*os.Process) {
	for _, stat := range descendants(pid) {
		text, _ := os.ReadFile(stat)
		var child int
		if _, err := fmt.Sscan(string(text), &child); err != nil || !strings.Contains(string(text), "(llama-server)") {
			continue
		}
		if engine, err := os.FindProcess(child); err == nil {
			engines = append(engines, engine)
		}
	}
	return engines
}
