package lab

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/lab/machine"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/stub/simulation"
)

// Config says which lab to start.
type Config struct {
	// Profile is the device that the lab has. It is simulated unless Machine is set.
	Profile *devices.Profile
	// Machine, if set, gives the lab this machine's free devices.
	Machine *machine.Machine
	// OwnEngine runs the profile's own engine and model on them, in place of the stub or Engine.
	OwnEngine bool
	// Nodes is how many the lab has. Zero means one. With more, the first has no devices.
	Nodes int
	// Devices is how many each node with devices has. Zero means enough for the profile's most replicas, and at
	// least two in all.
	Devices int
	// HPASyncPeriod, if set, replaces the lab's short one.
	HPASyncPeriod time.Duration
	// PluginFault makes the simulated device plugin misbehave.
	PluginFault simulation.Fault
	// WithoutOperator leaves the operator for the user to install. Its images are still pushed.
	WithoutOperator bool
	// WithoutKEDA leaves KEDA out, and so spares its long first build. It is for runs that stop at plain pods.
	WithoutKEDA bool
	// CRDs names those that the run's stack needs. The lab installs the controller that serves each, unless it is
	// WithoutKEDA. KEDA's own CRDs and the operator's may be named, and change nothing.
	CRDs []string
	// Candidate is the folder of an OCI image layout whose operator, gateway and stub are run,
	// in place of ones built from source.
	Candidate string
	// KEDAImages is a registry path that holds KEDA's released images, which are then run as they are.
	KEDAImages string
	// Engine is the real engine that the lab runs, or nil for the stub.
	Engine *engines.Real
	// EngineImage, if set, is a reference or the folder of an OCI image layout, in place of the engine's usual image.
	EngineImage string
	// HubEndpoint, if set, is the hub's mirror from which the host downloads the engine's model.
	HubEndpoint string
	// WithoutHub leaves the real engine's model to the caller. No hub is contacted, and none is served.
	WithoutHub bool
	// WeightsBytes is the size of that model, if it is known.
	WeightsBytes int64
	// Progress, if set, is told each step.
	Progress func(string)
}

// Check returns why this lab cannot run on this host, with the way to fix it, or nil. It takes
// milliseconds, so that nobody learns this after the long first build.
func (c Config) Check() error {
	if err := c.checkCRDs(); err != nil {
		return err
	}
	if err := c.checkNodes(); err != nil {
		return err
	}
	if err := c.checkDevices(); err != nil {
		return err
	}
	err := checkHost()
	if _, noGo := exec.LookPath("go"); err == nil && noGo != nil &&
		(!build.Shipped() || slices.ContainsFunc(c.packages(), programs.Package.NeedsGo)) {
		err = errors.New("its first start builds programs with Go, and there is no go on PATH; " +
			"install Go from https://go.dev/dl")
	}
	if err != nil {
		return fmt.Errorf("the lab cannot run here: %w.\nOr name a cluster, such as Kind, with -kubeconfig or -context, "+
			"and add -simulate if it has no accelerator", err)
	}
	return nil
}
