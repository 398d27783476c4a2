package target

import (
	"context"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/devices"
)

// nowhere is the place of a run whose checks need no cluster and no engine.
type nowhere struct {
	config  config.Config
	profile Profile
}

func newNowhere(c config.Config) (*nowhere, error) {
	selected, err := selectProfile(c.Device, nil)
	if err != nil {
		return nil, err
	}
	return nowhereWith(c, selected)
}

func nowhereWith(c config.Config, selected *devices.Profile) (*nowhere, error) {
	profile, err := declare(c, selected, false)
	if err != nil {
		return nil, err
	}
	return &nowhere{config: c, profile: profile}, nil
}

func (n *nowhere) Describe() Description {
	return Description{
		Banner: "Rendering needs no cluster, and is no hardware evidence.", Profile: n.profile, WindUp: time.Second,
	}
}

func (n *nowhere) Diagnose(context.Context) []doctor.Finding {
	return oneFinding("set-up", doctor.OK, "this run needs no cluster")
}

func (n *nowhere) Open(_ context.Context, setup Setup) (harness.Env, error) {
	declared := n.profile.Declared
	return harness.Env{RunID: setup.RunID, Profile: declared, Declared: declared, Stack: n.config.Stack}, nil
}

func (n *nowhere) Rerun(*config.Options) {}
