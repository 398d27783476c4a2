package conformance

import (
	"flag"
	"strings"
)

// Flags are the command-line form of [Options], for `go test` and `assay run` alike.
// The flag -config names a YAML file of the same options; flags that are set win.
type Flags struct {
	config string
	// set holds the flags that the user gave, in order.
	set []assignment
}

type assignment struct{ name, value string }

// RegisterFlags adds the flags to fs. It takes over a flag of the same name, such as the
// -kubeconfig that controller-runtime registers for itself.
func RegisterFlags(fs *flag.FlagSet) *Flags {
	f := &Flags{}
	fs.StringVar(&f.config, "config", "", "YAML `file` of these options; flags that are set win")
	new(Options).flagSet().VisitAll(func(option *flag.Flag) {
		recorder := &recordedFlag{Value: option.Value, name: option.Name, flags: f}
		if taken := fs.Lookup(option.Name); taken != nil {
			taken.Value, taken.Usage = recorder, option.Usage
			return
		}
		fs.Var(recorder, option.Name, option.Usage)
	})
	return f
}

// Given reports whether the user set any of the flags.
func (f *Flags) Given() bool { return f.config != "" || len(f.set) > 0 }

// Options returns what the file and the flags say, once the flags have been parsed.
func (f *Flags) Options() (options Options, err error) {
	fs := options.flagSet()
	if f.config != "" {
		if err := applyConfig(fromHome(f.config), fs, f.set); err != nil {
			return options, err
		}
	}
	for _, given := range f.set {
		if err := fs.Set(given.name, given.value); err != nil {
			return options, err
		}
	}
	return options, nil
}

// flagSet binds one flag to each field of o, with the field's present value as its default.
func (o *Options) flagSet() *flag.FlagSet {
	fs := flag.NewFlagSet("options", flag.ContinueOnError)
	text := func(field *string, name, usage string) { fs.StringVar(field, name, *field, usage) }
	toggle := func(field *bool, name, usage string) { fs.BoolVar(field, name, *field, usage) }
	text(&o.Level, "level", "`level` to run, with those below it: rendering, runtime, integrated or scale-to-zero")
	text(&o.Device, "device", "`vendor`, profile name or profile folder")
	text(&o.Out, "out", "new or empty `folder` for the report (default: a new one under assay-reports)")
	text(&o.Key, "key", "signing `key`: a PEM file or env://NAME (default: a local key, made once)")
	text(&o.Kubeconfig, "kubeconfig", "kubeconfig `file` of the cluster to use (default: the embedded lab)")
	text(&o.Context, "context", "kube-context `name` of the cluster to use (default: the embedded lab)")
	text(&o.Namespace, "namespace", "`name` of the namespace that the run creates (default: assay-ID)")
	text(&o.SecretsFrom, "secrets-from", "`namespace` from which to copy the Secrets that the profile names")
	toggle(&o.Simulate, "simulate", "put the stub and the simulated device plugin on a named cluster")
	text(&o.Endpoint, "endpoint", "`URL` of an OpenAI server on this host, for the runtime level without Kubernetes")
	text(&o.Implementation, "implementation", "YAML `file` that describes another operator of the API")
	text(&o.Engine, "engine", "`engine` that the lab runs behind its simulated devices: stub, llama.cpp or vllm (default: stub)")
	text(&o.EngineImage, "engine-image", "`image`, or folder of an OCI layout, in place of that engine's usual one")
	text(&o.HubEndpoint, "hub-endpoint", "`URL` of a mirror of the model hub")
	text(&o.ScalerMode, "scaler-mode", "`mode`: external-push or metrics-api (default: the profile's)")
	fs.IntVar(&o.MaxReplicas, "max-replicas", o.MaxReplicas, "most `replicas` to scale out to (default: the profile's)")
	toggle(&o.Extended, "extended", "also run the extended checks, which restart the operator and KEDA")
	text(&o.Inject, "inject", "`fault` with which to break a simulated run")
	fs.Var((*list)(&o.Workarounds), "workaround", "`text` of a workaround to record in the report; may be repeated")
	toggle(&o.Keep, "keep", "leave the run's namespace, and the embedded lab, in place")
	text(&o.ImageMirror, "image-mirror", "`registry` and optional path that replaces the registry of every image")
	text(&o.OperatorImage, "operator-image", "`image` of the operator to install where there is none")
	text(&o.GatewayImage, "gateway-image", "`image` of the gateway for that operator")
	text(&o.StubImage, "stub-image", "`image` of the stub, for -simulate")
	text(&o.Candidate, "candidate", "OCI layout `folder` whose operator, gateway and stub the lab runs")
	text(&o.KEDAImages, "keda-images", "registry `path`, such as ghcr.io/kedacore, from which the lab takes KEDA instead of building it")
	fs.IntVar(&o.LabDevices, "lab-devices", o.LabDevices, "`number` of simulated devices (default: enough for the profile)")
	return fs
}

// recordedFlag remembers that it was set, which a FlagSet does not once cobra has adopted it.
type recordedFlag struct {
	flag.Value
	name  string
	flags *Flags
}

func (r *recordedFlag) Set(value string) error {
	r.flags.set = append(r.flags.set, assignment{r.name, value})
	return r.Value.Set(value)
}

func (r *recordedFlag) String() string {
	if r.Value == nil || r.Value.String() == "0" {
		return ""
	}
	return r.Value.String()
}

func (r *recordedFlag) IsBoolFlag() bool {
	_, ok := r.Value.(interface{ IsBoolFlag() bool })
	return ok
}

type list []string

func (l *list) Set(value string) error { *l = append(*l, value); return nil }
func (l *list) String() string         { return strings.Join(*l, "; ") }
