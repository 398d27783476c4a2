package fake

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/harnesstest"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/conformance/internal/suites/scaletozero"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/engine"
)

// variant is one of the fake stacks.
type variant struct {
	name string
	on   func(*Cluster) stack.Stack
	// notApplicable are the core checks that have nothing to judge on it.
	notApplicable []reports.CheckID
}

var variants = []variant{
	{name: "full", on: fullStack},
	{name: "bare", on: (*Cluster).Stack, notApplicable: []reports.CheckID{reports.CheckScalePrewarm}},
}

func TestEveryCoreCheckPasses(t *testing.T) {
	for _, v := range variants {
		for _, device := range []string{nvidia, ascend} {
			inBubble(t, v.name+"/"+device, func(t *testing.T) {
				session := newSession(t, v.on, device, harness.Fault{})
				for _, check := range coreChecks(t) {
					want := reports.StatusPassed
					if slices.Contains(v.notApplicable, check.ID) {
						want = reports.StatusNotApplicable
					}
					wantVerdict(t, session, check, want, "")
				}
			})
		}
	}
}

// Each check runs alone, so its failure cannot come from what an earlier one left behind.
func TestEveryCoreCheckFailsUnderEachOfItsFaults(t *testing.T) {
	for _, check := range coreChecks(t) {
		if len(check.Faults) == 0 {
			t.Errorf("%s has no fault, so nothing shows that it can fail", check.ID)
		}
		for _, v := range variants {
			if slices.Contains(v.notApplicable, check.ID) {
				continue
			}
			for _, fault := range check.Faults {
				inBubble(t, v.name+"/"+string(check.ID)+"/"+fault.Name, func(t *testing.T) {
					wantVerdict(t, newSession(t, v.on, nvidia, fault), check, reports.StatusFailed, fault.Cause)
				})
			}
		}
	}
}

// unlimited is a driver that has no setting for the number of requests that it holds.
type unlimited struct{ stack.Driver }

func (u unlimited) Deploy(ctx context.Context, site stack.Site, m workload.Spec) (stack.Service, error) {
	m.Rescale(func(s *workload.Scaling) { s.Queue = math.MaxInt32 })
	return u.Driver.Deploy(ctx, site, m)
}

func TestAStackWithNoLimitFailsAdmission(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		noLimit := func(c *Cluster) stack.Stack {
			bare := c.Stack()
			bare.Driver = unlimited{bare.Driver}
			return bare
		}
		session := newSession(t, noLimit, nvidia, harness.Fault{})
		wantVerdict(t, session, scaletozero.Admission, reports.StatusFailed, "does not limit the requests")
	})
}

// coreChecks are those of all four levels, in the order of a run.
func coreChecks(t *testing.T) []harness.Check {
	t.Helper()
	checks := slices.DeleteFunc(slices.Clone(suites.All), func(check harness.Check) bool { return !check.ID.Core() })
	if want := reports.CoreChecks(reports.LevelScaleToZero); len(checks) != len(want) {
		t.Fatalf("the suite has %d core checks, want %q", len(checks), want)
	}
	return checks
}

// inBubble runs a subtest on a clock of its own, which moves only while every goroutine waits.
func inBubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, test)
	})
}

// These two differ in their tools, their drivers' files and their hubs.
const (
	nvidia = "nvidia-a10"
	ascend = "ascend-910b3"
)

// profiles are read once, since that takes longer than most checks.
var profiles = sync.OnceValue(func() map[string]*devices.Profile {
	byName := map[string]*devices.Profile{}
	for _, profile := range devices.All() {
		byName[profile.Name] = profile
	}
	return byName
})

// brief shortens a simulated profile's streams and limits. A wait is free, but each token and each poll is work.
func brief(profile *devices.Profile) {
	m := workload.Spec{Runtime: profile.Runtime, Service: profile.Service}
	m.SetVariable(corev1.EnvVar{Name: engine.EnvTokenDelay, Value: "100ms"})
	m.Rescale(func(s *workload.Scaling) { s.Stabilization, s.DrainTimeout = 2*time.Second, 5*time.Second })
	profile.LongStream.Tokens = 30
	limits := &profile.Limits
	for _, limit := range []*metav1.Duration{&limits.ScaleOut, &limits.ScaleDown, &limits.Request, &limits.Drain} {
		limit.Duration = 10 * time.Second
	}
}

func newSession(t *testing.T, on func(*Cluster) stack.Stack, device string, fault harness.Fault) *harness.Session {
	t.Helper()
	return setUp{on: on, device: device, fault: fault}.newSession(t)
}

// setUp is what a run is made of.
type setUp struct {
	on     func(*Cluster) stack.Stack
	device string
	fault  harness.Fault
	// adjust changes the simulated profile. It is brief by default.
	adjust                       func(*devices.Profile)
	toolListsAll, noDeviceCgroup bool
}

// newSession begins a run on a new cluster, whose devices are enough for one replica beyond the maximum.
func (s setUp) newSession(t *testing.T) *harness.Session {
	t.Helper()
	declared, fault := profiles()[s.device], s.fault
	if fault.DevicesPerReplica > 0 {
		var err error
		declared, err = declared.WithDevicesPerReplica(fault.DevicesPerReplica)
		if err != nil {
			t.Fatal(err)
		}
	}
	profile := declared.Simulated(Image)
	if s.adjust == nil {
		s.adjust = brief
	}
	s.adjust(profile)
	m := workload.Main(profile)
	count := cmp.Or(fault.Devices, m.Accelerators()*int(m.Scaling().Max+1))
	cluster := NewCluster(t, profile, count, fault.Plugin)
	cluster.ToolListsAll = s.toolListsAll

	say := func(line string) { t.Log(line) }
	env, outputs := harnesstest.Prepare(t, cluster.Cluster, s.on(cluster), profile, "run", say)
	env.Declared, env.ReadsIdle, env.NoDeviceCgroup = declared, true, s.noDeviceCgroup
	return harness.NewSession(env, outputs, fault)
}

// wantVerdict makes one attempt at a check. With no real time and no network, none is inconclusive.
func wantVerdict(t *testing.T, session *harness.Session, check harness.Check, want reports.Status, cause string) {
	t.Helper()
	if !check.Uses.Any(harness.UsesEngine) {
		if err := session.ReleaseEngine(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	attempt := session.NewT(check.ID, 1)
	status, message := harness.Verdict(check.Run(ctx, attempt))
	cancel()
	t.Logf("%s %s: %s", check.ID, status, message)
	if status != want || !strings.Contains(message, cause) {
		t.Errorf("want %s to be %s with %q", check.ID, want, cause)
	}
	if err := attempt.End(t.Context()); err != nil {
		t.Errorf("%s could not clean up: %v", check.ID, err)
	}
}
