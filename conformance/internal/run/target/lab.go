package target

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/lab/machine"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

// labStart is about how long a lab takes to start, once its programs are there.
const labStart = 30 * time.Second

// embeddedLab starts a lab. From then on, that is a cluster like any other.
type embeddedLab struct {
	config     config.Config
	profile    Profile
	labConfig  lab.Config
	firstSetUp time.Duration

	// cluster is set once the lab runs, and keptIn is the folder of a lab that outlives the run.
	cluster *cluster
	keptIn  string
}

// newLab simulates the selected profile's devices, unless it is given those of this machine.
func newLab(
	ctx context.Context, c config.Config, selected *devices.Profile, found *machine.Machine,
) (*embeddedLab, error) {
	profile, err := declare(c, selected, !c.RunsOwnEngine())
	if err != nil {
		return nil, err
	}
	l := &embeddedLab{config: c, profile: profile}
	// A kept lab is whole, whatever this run needs of it.
	bare := !c.Needs.Stack && !c.Keep
	l.labConfig = lab.Config{
		Profile: l.profile.Declared, Devices: cmp.Or(c.LabDevices, c.Fault.Devices), PluginFault: c.Fault.Plugin,
		Nodes:           c.LabNodes,
		WithoutOperator: bare || c.Stack.FromFiles(), WithoutKEDA: bare, Candidate: c.Candidate, KEDAImages: c.KEDAPath(),
		Engine: c.RealEngine, EngineImage: c.RealEngineImage(), HubEndpoint: c.HubEndpoint,
		WithoutHub: c.Weights != "",
		Machine:    found, OwnEngine: c.RunsOwnEngine(),
	}
	if !bare {
		l.labConfig.CRDs = c.Stack.CRDs
	}
	if err := l.makeRoomForWeights(); err != nil {
		return nil, err
	}
	if err := l.labConfig.Check(); err != nil {
		return nil, err
	}
	if err := refuseProfile(c, l.profile.Declared); err != nil {
		return nil, err
	}
	if err := l.labConfig.CheckEngine(ctx); err != nil {
		return nil, err
	}
	l.firstSetUp = l.labConfig.SetUpTime(ctx)
	return l, nil
}

func (l *embeddedLab) Describe() Description {
	banner := noEvidence + "It uses the embedded lab with simulated devices; " +
		"for real hardware, use -host, or name a cluster with -kubeconfig or -context."
	pace := stubPace
	if engine := l.config.RealEngine; engine != nil {
		banner = noEvidence + fmt.Sprintf("It uses the embedded lab with simulated devices. "+
			"The engine (%s, on the CPU) and the model (%s) are real.", engine, cmp.Or(l.config.Weights, engines.Model.ID))
		pace.fetch, pace.start, pace.stream = 20*time.Second, engine.StartTime, engine.StreamTime
	}
	if l.labConfig.Machine != nil {
		banner = l.hostBanner()
	} else if machine.Has(l.profile.Declared) {
		banner += " This machine has a device of that vendor: add -host to run on it."
	}
	if l.config.RunsOwnEngine() {
		pace = hardwarePace(l.profile.Declared.Limits)
	}
	pace.stop += l.drainSleep()
	return Description{
		Banner: banner, Profile: l.profile,
		Duration: labStart + pace.estimate(l.config), FirstSetUp: l.firstSetUp, WindUp: 20 * time.Second,
	}
}

func (l *embeddedLab) Diagnose(context.Context) []doctor.Finding {
	if l.firstSetUp > 0 {
		return oneFinding("lab", doctor.Warning,
			fmt.Sprintf("this host can run the lab; its first start installs and builds for about %s", l.firstSetUp))
	}
	return oneFinding("lab", doctor.OK,
		"this host can run the lab; to examine a cluster, name it with -kubeconfig or -context")
}

func (l *embeddedLab) Open(ctx context.Context, setup Setup) (harness.Env, error) {
	simulated := !l.config.RunsOwnEngine()
	if simulated {
		setup.Facts.SawSimulation()
	}
	if found := l.labConfig.Machine; found != nil {
		setup.Facts.SawToolOutput(found.Seen)
		setup.Evidence.NewKeeper().Keep([]byte(found.Seen.Raw), "inventory", "host.txt")
	}
	running, err := l.start(ctx, setup)
	if err != nil {
		return harness.Env{}, err
	}
	seen := facts.Lab{
		HPASyncPeriod:    lab.HPASyncPeriod.String(),
		ContainerdOrigin: running.Origins.Containerd, KEDAOrigin: running.Origins.KEDA, StackOrigin: running.Origins.Stack,
		DevicesOrigin: running.Origins.Devices, ImageOrigin: running.Origins.Image, ModelOrigin: running.Origins.Model,
	}
	if l.config.RealEngine != nil {
		seen.Engine = l.config.RealEngine.Name
	}
	setup.Facts.SawLab(seen)
	setup.Facts.SawDuration("lab start", running.Startup)
	if !l.labConfig.WithoutOperator {
		noteHelm(ctx, setup)
	}

	connection, err := kube.Connect(running.Kubeconfig)
	if err != nil {
		return harness.Env{}, err
	}
	l.cluster = &cluster{
		config: l.config, profile: l.profile, connection: connection,
		simulated: simulated, inLab: l.withShortDrain(running.Running(l.profile.Declared)),
		labOperatorImage: running.Images.Operator, fetchModel: running.FetchModel,
	}
	return l.cluster.Open(ctx, setup)
}

// drainSleep is the drain timeout of a stack that may sleep through all of it, each time that a pod leaves. It is kept
// to a few long streams. It is zero for any other stack.
func (l *embeddedLab) drainSleep() time.Duration {
	const streams = 4
	switch engine := l.config.RealEngine; {
	case !l.config.Stack.FromFiles() || l.config.RunsOwnEngine():
		return 0
	case engine != nil:
		return streams * engine.StreamTime
	}
	return streams * stubPace.stream
}

func (l *embeddedLab) withShortDrain(running *devices.Profile) *devices.Profile {
	return workload.Edit(running, func(m workload.Spec) {
		m.Rescale(func(s *workload.Scaling) { s.DrainTimeout = cmp.Or(l.drainSleep(), s.DrainTimeout) })
	})
}

func (l *embeddedLab) start(ctx context.Context, setup Setup) (*lab.Lab, error) {
	labConfig := l.labConfig
	labConfig.Progress = setup.Say
	if l.config.Keep {
		l.keptIn = setup.ReportDir + "-lab"
		setup.Say("the lab will be kept; end it with: assay lab down --dir " + config.ShellQuote(l.keptIn))
		return lab.Up(ctx, labConfig, l.keptIn)
	}
	running, err := lab.Start(ctx, labConfig)
	if err != nil {
		return nil, err
	}
	setup.Cleanups.Push("stopping the lab", func(context.Context) error {
		running.Stop()
		return nil
	})
	return running, nil
}

// Rerun names a kept lab as a cluster. A real engine, real devices, a stand-in for the model, or a fault in the plugin
// needs a new lab instead, whose weights come from this host's cache.
func (l *embeddedLab) Rerun(options *config.Options) {
	if l.keptIn == "" || l.hasStandIn() || l.config.RealEngine != nil || l.config.Host || l.config.Fault.Plugin != "" {
		options.Keep = false
		return
	}
	options.Kubeconfig = filepath.Join(l.keptIn, lab.KubeconfigFile)
	options.Engine, options.Candidate, options.KEDAImages = "", "", ""
	options.LabNodes = 0
	l.cluster.Rerun(options)
}
