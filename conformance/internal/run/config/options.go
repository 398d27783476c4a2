package config

import (
	"flag"
	"strings"
	"time"

	"github.com/assay-project/assay/conformance/check"
)

// Options has the fields of conformance.Options, which documents them. The compiler keeps the two alike, since one
// is converted to the other.
type Options struct {
	Level, Device, Out, Key string

	Host                                        bool
	Kubeconfig, Context, Namespace, SecretsFrom string
	Simulate                                    bool
	SimulatedLimit                              time.Duration
	Endpoint, Implementation, Stack             string

	Engine, EngineImage, HubEndpoint, Weights string

	Allocation        string
	ScalerMode        string
	MaxReplicas       int
	DevicesPerReplica int
	Extended          bool
	Cordon            bool
	Inject            string
	Workarounds       []string
	Keep, KeepGoing   bool

	Measure   bool
	Samples   int
	Reference string

	ImageMirror, PullSecret                string
	OperatorImage, GatewayImage, StubImage string
	Candidate, KEDAImages                  string
	LabDevices, LabNodes                   int

	Only, Skip []string
	Serial     bool
	Verbose    bool

	Checks  []check.Check
	Abandon <-chan struct{}
}

// FlagSet binds one flag to each field of o, with the field's present value as its default.
func (o *Options) FlagSet() *flag.FlagSet {
	fs := flag.NewFlagSet("options", flag.ContinueOnError)
	text := func(field *string, name, usage string) { fs.StringVar(field, name, *field, usage) }
	toggle := func(field *bool, name, usage string) { fs.BoolVar(field, name, *field, usage) }
	text(&o.Level, "level", "`level` to run, with those below it: rendering, runtime, integrated or scale-to-zero")
	text(&o.Device, "device", "`vendor`, name of a device profile, or folder of one")
	text(&o.Out, "out", "new or empty `folder` for the report (default: a new one under assay-reports)")
	text(&o.Key, "key", "signing `key`: a PEM file, env://NAME or a KMS URI (default: a local key, made once)")
	toggle(&o.Host, "host",
		"run the embedded lab on this machine's real accelerators, with the profile's engine and model")
	text(&o.Kubeconfig, "kubeconfig", "kubeconfig `file` of the cluster to use (default: the embedded lab)")
	text(&o.Context, "context", "kube-context `name` of the cluster to use (default: the embedded lab)")
	text(&o.Namespace, "namespace", "`name` of the namespace that the run creates (default: assay-ID)")
	text(&o.SecretsFrom, "secrets-from", "`namespace` from which to copy the Secrets that the profile names")
	toggle(&o.Simulate, "simulate", "use the stub and simulated devices on a cluster of yours")
	fs.DurationVar(&o.SimulatedLimit, "simulated-limit", o.SimulatedLimit,
		"`time` to which each limit of a simulated run is raised, for a slow cluster (default: a minute or less)")
	text(&o.Endpoint, "endpoint", "`URL` of an OpenAI server on this host, for the runtime level without Kubernetes")
	text(&o.Implementation, "implementation", "YAML `file` that describes an operator other than Assay's")
	text(&o.Stack, "stack", "`name` or folder of the serving stack to judge; `assay stacks` lists them (default: assay)")
	text(&o.Engine, "engine",
		"`engine` that the lab runs behind its simulated devices: stub, llama.cpp or vllm (default: stub)")
	text(&o.EngineImage, "engine-image", "`image`, or folder of an OCI layout, to use for the engine of -host or -engine")
	text(&o.HubEndpoint, "hub-endpoint", "`URL` of a mirror of the model hub")
	text(&o.Allocation, "allocation", "`way` in which pods get devices: device-plugin or dra (default: the profile's)")
	text(&o.Weights, "weights",
		"`folder`, pvc://[NAMESPACE:]CLAIM[/PATH] or oci://REPOSITORY@DIGEST of a model, in place of the profile's")
	text(&o.ScalerMode, "scaler-mode",
		"`mode` in which KEDA learns of requests: external-push or metrics-api (default: the profile's)")
	fs.IntVar(&o.MaxReplicas, "max-replicas", o.MaxReplicas,
		"`number` of replicas to scale out to (default: the profile's)")
	fs.IntVar(&o.DevicesPerReplica, "devices-per-replica", o.DevicesPerReplica,
		"`number` of accelerators for each replica, with the engine's parallelism to match (default: the profile's)")
	toggle(&o.Extended, "extended", "also run the extended checks, which restart the operator and KEDA")
	toggle(&o.Cordon, "cordon", "let extended.node-drain cordon a node of your cluster for a while")
	text(&o.Inject, "inject", "`fault` with which to break a simulated run, to see a check fail")
	fs.Var((*list)(&o.Workarounds), "workaround", "`text` of a workaround to record in the report; may be repeated")
	toggle(&o.Keep, "keep", "leave the run's namespace, and the embedded lab, in place")
	toggle(&o.KeepGoing, "keep-going", "go on even if the preflight finds that the node would lose the run")
	toggle(&o.Measure, "measure", "after the checks, measure how fast the model scales and serves")
	fs.IntVar(&o.Samples, "samples", o.Samples,
		"`number` of cold starts, scale-outs and releases to measure; serving gets ten times as many rounds (default: 5)")
	text(&o.Reference, "reference",
		"`file` of log-probabilities from a trusted engine, for extended.accuracy (default: the profile's)")
	text(&o.ImageMirror, "image-mirror", "`registry` and optional path that replaces the registry of every image")
	text(&o.PullSecret, "pull-secret", "`name` of a Secret in -secrets-from with which every pod pulls its images")
	text(&o.OperatorImage, "operator-image", "`image` of the operator to install if your cluster has none")
	text(&o.GatewayImage, "gateway-image", "`image` of the gateway that goes with -operator-image")
	text(&o.StubImage, "stub-image", "`image` of the stub, for -simulate")
	text(&o.Candidate, "candidate", "OCI layout `folder` whose operator, gateway and stub the lab runs")
	text(&o.KEDAImages, "keda-images",
		"registry `path`, such as ghcr.io/kedacore, from which the lab takes KEDA instead of building it")
	fs.IntVar(&o.LabDevices, "lab-devices", o.LabDevices,
		"`number` of simulated devices on each node that has any (default: enough for the profile)")
	fs.IntVar(&o.LabNodes, "lab-nodes", o.LabNodes,
		"`number` of the lab's nodes; with more than one, the first has no devices (default: 1)")
	fs.Var((*commaList)(&o.Only), "only", "`IDs` or prefixes of the checks to run, with commas between them")
	fs.Var((*commaList)(&o.Skip), "skip", "`IDs` or prefixes of checks to leave out, with commas between them")
	toggle(&o.Serial, "serial", "run one check at a time")
	toggle(&o.Verbose, "verbose", "print all that the checks wait for, and their results in full")
	return fs
}

// list is a flag that may be repeated.
type list []string

func (l *list) String() string { return strings.Join(*l, "; ") }

func (l *list) Set(value string) error {
	*l = append(*l, value)
	return nil
}

// commaList is a flag that may be repeated, and may have several values with commas between them.
type commaList []string

func (l *commaList) String() string { return strings.Join(*l, ",") }

func (l *commaList) Set(value string) error {
	*l = append(*l, strings.Split(value, ",")...)
	return nil
}
