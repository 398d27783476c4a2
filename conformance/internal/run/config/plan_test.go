package config

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/suites"
)

func named(checks []harness.Check) string {
	var ids []string
	for _, check := range checks {
		ids = append(ids, string(check.ID))
	}
	return strings.Join(ids, " ")
}

func TestOnlyWhatTheChosenChecksNeedIsSetUp(t *testing.T) {
	service := Needs{Cluster: true, Stack: true}
	backend := Needs{Cluster: true, Stack: true, Devices: true}
	pod := Needs{Cluster: true, Devices: true, EnginePod: true}
	for _, c := range []struct {
		level, only, skip string
		chosen            string
		needs             Needs
	}{
		{"scale-to-zero", "scale.drain", "", "scale.drain", backend},
		{"scale-to-zero", " Scale.Drain ,scale.idle,", "", "scale.idle scale.drain", backend},
		{"scale-to-zero", "scale.a", "scale.act", "scale.admission", service},
		{"scale-to-zero", "runtime", "", "runtime.inventory runtime.serves runtime.streams runtime.on-device", pod},
		{"scale-to-zero", "extended.authentication", "", "extended.authentication", service},
		{"scale-to-zero", "rendering.probes", "", "rendering.probes", service},
		{"runtime", "rendering.probes", "scale", "rendering.probes", Needs{}},
		{"runtime", "", "rendering,runtime.s", "runtime.inventory runtime.on-device", pod},
		{"rendering", "r", "rendering.m,rendering.p", "rendering.workload rendering.resources", Needs{}},
	} {
		g := NewWithT(t)
		parsed, err := Parse(Options{Level: c.level, Only: strings.Split(c.only, ","), Skip: strings.Split(c.skip, ",")}, nil)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(named(parsed.Chosen())).To(Equal(c.chosen))
		g.Expect(parsed.Needs).To(Equal(c.needs), c.chosen)
		g.Expect(parsed.Picked).To(Equal(c.only != ""))
	}
}

func TestEachCheckCanBeChosenAlone(t *testing.T) {
	g := NewWithT(t)
	for _, check := range suites.All {
		parsed, err := Parse(Options{Level: string(check.Level), Only: []string{string(check.ID)}}, nil)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(parsed.Chosen()).To(HaveLen(1 + len(check.After)))
		g.Expect(parsed.Chooses(check.ID)).To(BeTrue())
	}
}

func TestASkippedExtendedCheckStaysInTheReport(t *testing.T) {
	g := NewWithT(t)
	parsed, err := Parse(Options{Level: "scale-to-zero", Extended: true, Skip: []string{"extended.keda-restart"}}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(named(parsed.Listed)).To(Equal(named(suites.All)))
	g.Expect(parsed.Chosen()).To(HaveLen(len(suites.All) - 1))
}
