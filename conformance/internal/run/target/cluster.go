package target

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/run/tenancy"
	"github.com/assay-project/assay/devices"
)

const noEvidence = "SIMULATED: this run is no hardware evidence. "

// cluster is a cluster that the user named, or the embedded lab once it runs.
type cluster struct {
	config     config.Config
	profile    Profile
	connection *kube.Cluster
	simulated  bool
	// inLab is set for the embedded lab: it is the profile as it runs there.
	inLab *devices.Profile
	// labOperatorImage is set with it.
	labOperatorImage string
	// fetchModel is too. It downloads the model that the lab's hub is to serve, if there is one.
	fetchModel func(context.Context) error

	// namespace is set once the run has claimed it.
	namespace *corev1.Namespace
}

func newNamedCluster(ctx context.Context, c config.Config) (*cluster, error) {
	selected, err := selectProfile(c.Device, nil)
	if err != nil {
		return nil, err
	}
	connection, err := kube.ConnectNamed(c.Kubeconfig, c.Context)
	if err != nil {
		return nil, err
	}
	nodes, err := listNodes(ctx, connection)
	if err != nil {
		return nil, err
	}
	published, err := listPublished(ctx, connection)
	if err != nil {
		return nil, err
	}

	// A vendor's name stands for the profile that matches the nodes. With -simulate there need not be one yet.
	matched, err := published.match(c, nodes)
	switch {
	case err != nil && !c.Simulate:
		return nil, err
	case err == nil && (!c.Simulate || slices.ContainsFunc(nodes, isSimulated)):
		selected = matched
	}
	allocated, err := selected.WithAllocation(c.Allocation)
	if err != nil {
		return nil, err
	}
	// A node that is only simulated can never give a real run.
	simulated := c.Simulate || len(published.simulatedFor(allocated, nodes)) > 0
	if c.Inject != "" && !simulated {
		return nil, errors.New("faults are for simulated runs; add -simulate, or leave out -inject")
	}
	if c.SimulatedLimit != 0 && !simulated {
		return nil, errors.New("a run on hardware has the profile's limits; add -simulate, or leave out -simulated-limit")
	}
	profile, err := declare(c, selected, simulated)
	if err != nil {
		return nil, err
	}
	named := &cluster{config: c, profile: profile, connection: connection, simulated: simulated}
	return named, refuseProfile(c, profile.Declared)
}

func (c *cluster) Describe() Description {
	host := c.connection.Config.Host
	banner, pace := "This run uses the cluster at "+host+".", hardwarePace(c.profile.Declared.Limits)
	if c.simulated {
		banner, pace = noEvidence+"It uses the stub and simulated devices on "+host+".", stubPace
	}
	return Description{Banner: banner, Profile: c.profile, Duration: pace.estimate(c.config), WindUp: 2 * time.Minute}
}

func (c *cluster) Diagnose(ctx context.Context) []doctor.Finding {
	p, err := c.plan(ctx)
	if err != nil {
		return oneFinding("set-up", doctor.Problem, err.Error())
	}
	findings := oneFinding("profile", doctor.OK, c.profile.Declared.Name)
	if c.config.Needs.Stack && !c.config.Stack.FromFiles() {
		detail := c.config.Stack.Name + " is ready"
		if p.install {
			detail = "there is none; the run will install Assay's, and remove it afterwards"
		}
		findings = append(findings, oneFinding("operator", doctor.OK, detail)...)
	}
	needs := c.needs(ctx, p, redact.New())
	findings = append(findings, doctor.Examine(ctx, needs)...)
	if p.preflight {
		findings = append(findings, doctor.Room(ctx, needs)...)
	}
	return findings
}

// Open holds the cluster's lock from its first look until it has its namespace, so that a run which ends meanwhile
// cannot remove what they share. Nothing but the lock is created before the doctor has found no problem.
func (c *cluster) Open(ctx context.Context, setup Setup) (harness.Env, error) {
	if c.simulated {
		setup.Facts.SawSimulation()
	}
	setup.Redactor.Add(c.connection.Config.BearerToken, c.connection.Config.Password)
	unlock, err := tenancy.Lock(ctx, c.connection, setup.Say)
	if err != nil {
		return harness.Env{}, err
	}
	unlock = sync.OnceFunc(unlock)
	defer unlock()

	p, err := c.plan(ctx)
	if err != nil {
		return harness.Env{}, err
	}
	if err := c.consultDoctor(ctx, setup, p); err != nil {
		return harness.Env{}, err
	}
	if err := c.claimNamespace(ctx, setup, p); err != nil {
		return harness.Env{}, err
	}
	if err := c.addSimulation(ctx, setup, p); err != nil {
		return harness.Env{}, err
	}
	unlock()
	env, err := c.prepareNamespace(ctx, setup, p)
	if err != nil {
		return env, err
	}
	env.StagerImage = p.helperImage
	if p.preflight {
		if err := c.lookAtNode(ctx, setup, p, env); err != nil {
			return env, err
		}
	}
	if err := c.addOperator(ctx, setup, p); err != nil {
		return env, err
	}
	return env, c.provideWeights(ctx, setup, p, env.Allocator)
}

// Rerun names the kept namespace, which the new run then takes over.
func (c *cluster) Rerun(options *config.Options) {
	if c.config.Keep {
		options.Namespace = c.namespace.Name
	}
}

func (c *cluster) consultDoctor(ctx context.Context, setup Setup, p plan) error {
	findings := doctor.Examine(ctx, c.needs(ctx, p, setup.Redactor))
	setup.Evidence.NewKeeper().KeepJSON(findings, "doctor.json")
	sayWarnings(setup, findings)
	return doctor.Problems(findings)
}

// sayWarnings leaves out the problems, which are in the error that ends the run.
func sayWarnings(setup Setup, findings []doctor.Finding) {
	for _, f := range findings {
		if f.Verdict == doctor.Warning {
			setup.Say(fmt.Sprintf("%s: %s: %s", f.Verdict, f.Subject, f.Detail))
		}
	}
}

func listNodes(ctx context.Context, connection *kube.Cluster) ([]corev1.Node, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	var nodes corev1.NodeList
	if err := connection.List(ctx, &nodes); err != nil {
		return nil, fmt.Errorf("list the nodes of %s: %w; check the cluster with `kubectl get nodes`",
			connection.Config.Host, err)
	}
	return nodes.Items, nil
}
