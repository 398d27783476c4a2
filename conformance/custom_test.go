package conformance

import (
	"context"
	"errors"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/check"
	"github.com/assay-project/assay/internal/reporting/gate"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/engine"
)

type checkBody = func(context.Context, *check.T) (string, error)

func own(id reports.CheckID, run checkBody) check.Check {
	return check.Check{ID: id, Level: reports.LevelRendering, Run: run}
}

func passes(context.Context, *check.T) (string, error) { return "it is fine", nil }
func fails(context.Context, *check.T) (string, error)  { return "", errors.New("it is wrong") }

func TestHoweverAnOwnCheckEndsTheReportIsSignedAndTheClaimStands(t *testing.T) {
	stuck := make(chan struct{})
	defer close(stuck)
	for name, c := range map[string]struct {
		run     checkBody
		status  reports.Status
		message string
	}{
		"fails": {fails, reports.StatusFailed, "it is wrong"},
		"says nothing": {
			func(context.Context, *check.T) (string, error) { return " ", nil }, reports.StatusError, "no observation",
		},
		"skips": {
			func(context.Context, *check.T) (string, error) { return "fine", check.Skip("no") }, reports.StatusSkipped, "no",
		},
		"panics": {func(context.Context, *check.T) (string, error) { panic("bug") }, reports.StatusError, "crashed"},
		"calls FailNow": {
			func(context.Context, *check.T) (string, error) { runtime.Goexit(); return "fine", nil }, reports.StatusError,
			"without a result",
		},
		"never returns": {
			func(context.Context, *check.T) (string, error) { <-stuck; return "fine", nil }, reports.StatusError,
			"within its limit",
		},
		"passes too late": {
			func(ctx context.Context, _ *check.T) (string, error) { <-ctx.Done(); return "fine", nil }, reports.StatusError,
			"within its limit",
		},
		"has two causes": {func(context.Context, *check.T) (string, error) {
			return "", errors.Join(errors.New("demand is 1"), errors.New("the backend is scaled to 1"))
		}, reports.StatusFailed, "demand is 1; the backend is scaled to 1"},
		"cannot clean up": {func(_ context.Context, t *check.T) (string, error) {
			t.Cleanup(func(context.Context) error { return errors.New("it is stuck") })
			return "fine", nil
		}, reports.StatusError, "could not clean up: it is stuck"},
		"wants an engine that its level lacks": {func(ctx context.Context, t *check.T) (string, error) {
			_, err := t.Engine(ctx)
			return "fine", err
		}, reports.StatusError, "give the check the runtime level"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			mine := own("acme.mine", c.run)
			mine.Timeout = time.Second
			report, _ := signed(t, Options{Device: "ascend", Checks: []check.Check{mine}},
				func(options Options) (*Result, error) {
					result, err := quietly(options)
					g.Expect(result.Failure == nil).To(Equal(c.status == reports.StatusSkipped), "%v", result.Failure)
					return result, err
				})
			g.Expect(report.Check(mine.ID).Status).To(Equal(c.status))
			g.Expect(report.Check(mine.ID).Message).To(ContainSubstring(c.message))
			g.Expect(report.Claim.Level).To(Equal(reports.ClaimRendering))
		})
	}
}

func TestAnOwnCheckCannotStandInForABuiltInOne(t *testing.T) {
	for _, id := range []reports.CheckID{"scale.drain", "runtime.on-device", "extended.mine", "Acme.ecc", "acme", "acme.",
		"acme.a/b"} {
		_, err := quietly(Options{Device: "ascend", Checks: []check.Check{own(id, passes)}})
		wantError(t, err, string(id), "expected an ID such as acme.ecc")
	}
	for want, change := range map[string]func(*check.Check){
		"another check has that ID":      func(c *check.Check) { c.ID = "acme.first" },
		"has no Run":                     func(c *check.Check) { c.Run = nil },
		"unknown level":                  func(c *check.Check) { c.Level = "" },
		"unknown feature":                func(c *check.Check) { c.Features = []string{"warp"} },
		"nor an earlier one of yours":    func(c *check.Check) { c.After = []reports.CheckID{c.ID} },
		"Level must be at least runtime": func(c *check.Check) { c.After = []reports.CheckID{reports.CheckRuntimeServes} },
	} {
		second := own("acme.second", passes)
		change(&second)
		_, err := quietly(Options{Device: "ascend", Checks: []check.Check{own("acme.first", passes), second}})
		wantError(t, err, want)
	}
}

func TestAnOwnCheckBringsWhatItComesAfter(t *testing.T) {
	g := NewWithT(t)
	mine := own("acme.mine", passes)
	mine.After = []reports.CheckID{reports.CheckRenderingProbes}
	options := Options{Device: "ascend", Checks: []check.Check{mine}, Only: []string{"ACME"}}

	report, _ := signed(t, options, quietly)
	g.Expect(statuses(report)).To(Equal("rendering.probes passed, acme.mine passed"))
	g.Expect(report.Claim.Level).To(Equal(reports.ClaimNone))

	options.Inject = "wrong-probe"
	report, _ = signed(t, options, quietly)
	g.Expect(statuses(report)).To(Equal("rendering.probes failed, acme.mine skipped"))
	g.Expect(report.Check(mine.ID).Message).To(Equal("it needs rendering.probes, whose status is failed"))
}

func TestAPolicyCanRequireAnOwnCheck(t *testing.T) {
	for name, c := range map[string]struct {
		checks  []check.Check
		allowed bool
	}{
		"passed": {[]check.Check{own("acme.ecc", passes)}, true},
		"failed": {[]check.Check{own("acme.ecc", fails)}, false},
		"absent": {nil, false},
	} {
		policy := &gate.Policy{
			Devices: []gate.Device{{Name: "ascend-910b3", Level: "rendering", Checks: []string{"acme.ecc"}}},
		}
		_, dir := signed(t, Options{Device: "ascend", Checks: c.checks}, func(options Options) (*Result, error) {
			policy.Keys = []string{filepath.Join(filepath.Dir(options.Key), reports.PublicKeyFile)}
			return quietly(options)
		})
		decision, err := gate.Check(policy, gate.Evidence{Reports: []gate.Source{{Dir: dir}}}, time.Now())
		if err != nil || decision.Allowed != c.allowed {
			t.Errorf("%s: %+v, %v", name, decision, err)
		}
	}
}

func TestAnOwnCheckAsksTheEngineAndKeepsItsOwnEvidence(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(engine.New(engine.Config{Answers: map[string]string{"Who?": "It is me."}}))
	defer server.Close()
	mine := check.Check{ID: "acme.asks", Level: reports.LevelRuntime,
		Run: func(ctx context.Context, t *check.T) (string, error) {
			model, err := t.Engine(ctx)
			if err != nil {
				return "", err
			}
			t.Keep("../../checks.json", []byte("mine"))
			return model.Ask(ctx, "Who?", 16)
		}}
	options := Options{
		Device: "nvidia", Level: "runtime", Endpoint: server.URL, Checks: []check.Check{mine}, Only: []string{"acme.asks"},
	}
	report, dir := signed(t, options, quietly)

	result := report.Check(mine.ID)
	g.Expect(result.Message).To(Equal("It is me."))
	g.Expect(result.Evidence).To(ConsistOf(HavePrefix("evidence/custom/acme.asks/"), "evidence/requests/acme.asks.jsonl"))
	g.Expect(read(t, filepath.Join(dir, "evidence/checks.json"))).To(ContainSubstring(`"kind": "custom"`))
	g.Expect(report.Observations.RealEngine).To(BeNil())
}

// statuses lists the checks that ran.
func statuses(report *reports.Report) string {
	var ran []string
	for _, result := range report.Checks {
		if result.Status != reports.StatusNotRun {
			ran = append(ran, string(result.ID)+" "+string(result.Status))
		}
	}
	return strings.Join(ran, ", ")
}
