package fake

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/suites/measure"
	"github.com/assay-project/assay/conformance/internal/suites/runtime"
	"github.com/assay-project/assay/conformance/internal/suites/scaletozero"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/engine"
)

// pace is the stub's speed, as the values of its variables.
type pace struct{ tokenDelay, stalls string }

const compileStalls = "2:15s,17:15s,258:15s"

var paces = map[string]pace{"slow": {"333ms", compileStalls}, "fast": {"1ms", ""}}

// newSession begins a run of the 910B3's profile, whose context has 2,048 tokens. The profile's own stream, drain
// timeout and limit of a request apply. The other limits only say how long a fault is waited out.
func (p pace) newSession(t *testing.T, fault harness.Fault) *harness.Session {
	t.Helper()
	return setUp{on: fullStack, device: ascend, fault: fault, adjust: func(profile *devices.Profile) {
		declared := profiles()[ascend]
		m := workload.Written(profile)
		m.SetVariable(corev1.EnvVar{Name: engine.EnvTokenDelay, Value: p.tokenDelay})
		m.SetVariable(corev1.EnvVar{Name: engine.EnvStalls, Value: p.stalls})
		m.Rescale(func(s *workload.Scaling) { s.DrainTimeout = workload.Main(declared).Scaling().DrainTimeout })
		profile.LongStream = declared.LongStream
		profile.Limits.Request, profile.Limits.Drain = declared.Limits.Request, declared.Limits.Drain
		profile.Limits.ScaleDown = declared.Limits.ScaleDown // the fake's drain sleeps through the whole timeout
	}}.newSession(t)
}

func TestEveryCoreCheckPassesAtEachPace(t *testing.T) {
	for name, p := range paces {
		inBubble(t, name, func(t *testing.T) {
			session := p.newSession(t, harness.Fault{})
			for _, check := range coreChecks(t) {
				wantVerdict(t, session, check, reports.StatusPassed, "")
			}
		})
	}
}

func TestTheChecksOfStreamsFailUnderTheirFaultsAtEachPace(t *testing.T) {
	// These two take many streams and show nothing new: one is waited out, and the other is like idle-device.
	leftOut := []string{"stuck-at-one", "backend-on-cpu"}
	for name, p := range paces {
		for _, check := range []harness.Check{runtime.Streams, runtime.OnDevice, scaletozero.Drain, scaletozero.Out} {
			for _, fault := range check.Faults {
				if slices.Contains(leftOut, fault.Name) {
					continue
				}
				inBubble(t, name+"/"+string(check.ID)+"/"+fault.Name, func(t *testing.T) {
					wantVerdict(t, p.newSession(t, fault), check, reports.StatusFailed, fault.Cause)
				})
			}
		}
	}
}

func TestAStreamThatEndsBeforeItsPodIsStoppedProvesNoDrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		instant := pace{tokenDelay: "0s"}
		wantVerdict(t, instant.newSession(t, harness.Fault{}), scaletozero.Drain, reports.StatusError, "in flight")
	})
}

func TestAnEngineThatIsOnlySlowCanBeFoundIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		session := pace{tokenDelay: "4s"}.newSession(t, runtime.OnDevice.Faults[0])
		wantVerdict(t, session, runtime.OnDevice, reports.StatusFailed, "stayed idle")
	})
}

func TestNoReadingFromAStallIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		session := pace{"333ms", "2:15s,5:15s"}.newSession(t, harness.Fault{})
		wantVerdict(t, session, runtime.OnDevice, reports.StatusPassed, "")

		var report reports.Report
		session.NewT("test", 1).Facts.Complete(&report)
		serving := slices.DeleteFunc(report.Observations.DeviceReadings, func(r reports.DeviceReading) bool {
			return r.Moment != reports.MomentServing
		})
		g.Expect(serving).To(HaveLen(3))
		g.Expect(serving).To(HaveEach(HaveField("LoadPercent", HaveValue(BeNumerically(">", 0)))))
		g.Expect(serving[2].Time.Sub(serving[0].Time)).To(BeNumerically(">", 15*time.Second), "a stall lay between them")
	})
}

// A long stream has 30 s and a short one 10 s. The profile asks for 1,000 tokens, and its prompt has 13.
func TestStreamsAreSizedFromTheRateWithoutStalls(t *testing.T) {
	const room = 2048 - 13 - 16
	for name, c := range map[string]struct {
		pace
		want harness.StreamLengths
	}{
		"slow":              {paces["slow"], harness.StreamLengths{Long: 90, Short: 30}},
		"slower":            {pace{"2s", ""}, harness.StreamLengths{Long: 16, Short: 16}},
		"usual":             {pace{"20ms", compileStalls}, harness.StreamLengths{Long: 1000, Short: 500}},
		"quick":             {pace{"4ms", ""}, harness.StreamLengths{Long: 1250, Short: 1250}},
		"fast":              {paces["fast"], harness.StreamLengths{Long: room, Short: room}},
		"fast, with stalls": {pace{"1ms", compileStalls}, harness.StreamLengths{Long: room, Short: room}},
		"cannot be timed":   {pace{"1ms", "20:10m"}, harness.StreamLengths{Long: 1000, Short: 1000}},
	} {
		inBubble(t, name, func(t *testing.T) {
			g := NewWithT(t)
			service, err := c.newSession(t, harness.Fault{}).NewT("test", 1).Main(t.Context())
			g.Expect(err).NotTo(HaveOccurred())
			ready, stop, err := service.Warm(t.Context())
			g.Expect(err).NotTo(HaveOccurred())
			defer stop()
			g.Expect(service.MeasureStreams(t.Context(), &ready[0])).To(Equal(c.want))
		})
	}
}

func TestEachPaceIsMeasuredWithoutItsStalls(t *testing.T) {
	for name, p := range paces {
		inBubble(t, name, func(t *testing.T) {
			g := NewWithT(t)
			attempt := p.newSession(t, harness.Fault{}).NewT("measure", 1)
			attempt.SpareDevices = true
			sheet := measure.NewSheet(measure.Plan{Level: reports.LevelScaleToZero, Samples: 1, Target: 2})
			var report reports.Report
			g.Expect(measure.Take(t.Context(), attempt, &report, sheet)).To(Succeed())
			g.Expect(sheet.Failure()).To(Succeed())

			sheet.AddTo(&report)
			g.Expect(report.Measurements).To(HaveLen(9))
			delay, err := time.ParseDuration(p.tokenDelay)
			g.Expect(err).NotTo(HaveOccurred())
			for _, figure := range report.Measurements {
				if strings.HasPrefix(figure.Label(), "time-between-tokens") {
					g.Expect(figure.Samples).To(HaveEach(BeNumerically("~", delay.Seconds(), 1e-6)), figure.Label())
				}
			}
		})
	}
}
