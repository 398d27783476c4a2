//go:build lab

package labtest

import (
	"fmt"
	"os/exec"
	"syscall"
	"testing"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/stub/engine"
)

// The pod that answers is on its way out, and the next needs longer to start than the service may be idle.
func TestAnAnswerFromAPodThatLeavesDoesNotStrandACheck(t *testing.T) {
	c, ctx := startCluster(t, "ascend", lab.Config{}), t.Context()
	c.drainBySleeping(t)
	service, err := c.attempt(t, "leaving", func(p *devices.Profile) {
		for i, variable := range p.Runtime.Spec.Container.Env {
			if variable.Name == engine.EnvStartupDelay {
				p.Runtime.Spec.Container.Env[i].Value = "15s"
			}
		}
	}).Main(ctx)
	must(t, err)
	_, err = service.Wake(ctx, harness.AsJSON)
	must(t, err)
	answered, err := service.Replicas(ctx)
	must(t, err)
	must(t, c.Delete(ctx, &answered[0]))

	ready, err := service.Settle(ctx)
	must(t, err)
	all, err := service.Replicas(ctx)
	must(t, err)
	if len(all) != 1 || all[0].Name != ready[0].Name || ready[0].Name == answered[0].Name {
		t.Errorf("the backend has %d pods, and %s is taken for the one that stays", len(all), ready[0].Name)
	}
}

func TestTenRunsOnABusyMachine(t *testing.T) {
	const loops, runs = 8, 5
	for range loops {
		loop := exec.CommandContext(t.Context(), "sh", "-c", "while :; do :; done")
		loop.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		must(t, loop.Start())
		t.Cleanup(func() { _ = loop.Wait() })
	}
	passInARow := func(t *testing.T, args ...string) {
		for i := range runs {
			passed := t.Run(fmt.Sprint(i+1), func(t *testing.T) {
				run, dir := startRun(t, append(args, "--level=scale-to-zero", "--device=ascend")...)
				run.exits(0)
				wantTopLevel(t, verified(t, dir), 2)
			})
			if !passed {
				t.FailNow()
			}
		}
	}
	t.Run("our operator", func(t *testing.T) { passInARow(t) })
	t.Run("a drain that sleeps", func(t *testing.T) {
		c := startCluster(t, "ascend", lab.Config{})
		c.drainBySleeping(t)
		passInARow(t, "--kubeconfig="+c.kubeconfig, "--implementation="+otherOperator(t))
	})
}
