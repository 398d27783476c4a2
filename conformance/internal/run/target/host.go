package target

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-project/assay/conformance/internal/lab/machine"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// newHost is the embedded lab on this machine's devices.
func newHost(ctx context.Context, c config.Config) (Target, error) {
	found, err := machine.Find(ctx, c.Device)
	if err != nil {
		return nil, err
	}
	if !c.Needs.Cluster {
		profile, err := declare(c, found.Profile, false)
		return &nowhere{config: c, profile: profile}, err
	}
	l, err := newLab(ctx, c, found.Profile, found)
	if err != nil {
		return nil, err
	}
	declared := l.profile.Declared
	declared.Warnings = slices.Concat(declared.Warnings, found.LeftAlone)
	if fit, _ := found.Fit(declared); c.RunsOwnEngine() && fit.Change != "" { // newLab has refused what cannot fit
		declared.Warnings = append(declared.Warnings, fit.Change)
	}
	drivers := map[string]string{"this machine": found.Seen.Driver}
	if advice := doctor.NVIDIADriverAdvice(workload.Main(declared), drivers); c.RunsOwnEngine() && advice != "" {
		declared.Warnings = append(declared.Warnings, advice)
	}
	return l, nil
}

// hostBanner is the first line of a run on this machine's devices.
func (l *embeddedLab) hostBanner() string {
	found := l.labConfig.Machine
	devices := fmt.Sprintf("the embedded lab on this machine's %d x %s", len(found.Free), found.Free[0].Product)
	switch {
	case !l.config.RunsOwnEngine():
		return noEvidence + fmt.Sprintf("It uses %s, with %s in place of the profile's engine.", devices, l.config.RealEngine)
	case found.Seen.Simulated:
		return noEvidence + "It uses " + devices + ", whose tool says that they are simulated."
	}
	return "This run uses " + devices + "."
}
