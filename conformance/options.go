package conformance

import (
	"time"

	"github.com/assay-project/assay/conformance/check"
)

// Options say what a run does. Each but the last two has a flag of the same meaning; see [Flags].
// Names of levels, devices, engines, modes, checks and faults may be in any letter case.
type Options struct {
	// Level is rendering, runtime, integrated or scale-to-zero. The default is rendering.
	Level string
	// Device is a vendor, a profile's name or a profile's folder.
	Device string
	// Out is the report's folder, which must be new or empty. The default is a new one under assay-reports/.
	Out string
	// Key is the signing key, a file or env://NAME. The default is made once in the user's config folder.
	Key string

	// Host runs the embedded lab on this machine's real accelerators, with the profile's own engine and model.
	Host bool
	// Kubeconfig and Context name a cluster. With neither, the run uses the embedded lab.
	Kubeconfig, Context string
	// Namespace is the namespace that the run creates and owns. The default is assay-ID.
	// If an earlier run kept a namespace of that name, this run takes it over, with its downloaded weights.
	Namespace string
	// SecretsFrom is the namespace from which the Secrets that the profile names are copied.
	SecretsFrom string
	// Simulate puts the stub and the simulated device plugin, or DRA driver, on a named cluster.
	Simulate bool
	// SimulatedLimit raises each time limit of a simulated run to at least this. They are otherwise a minute or less.
	SimulatedLimit time.Duration
	// Endpoint is an OpenAI server on this host, for the runtime level without Kubernetes.
	Endpoint string
	// Implementation is a file that describes another operator of the API.
	Implementation string
	// Stack is the serving stack to judge: the name of a built-in one, such as "kserve", or a folder that describes one.
	// The default is Assay's own operator.
	Stack string

	// Engine is what the embedded lab runs behind the simulated devices: stub, llama.cpp or vllm.
	// The default is the stub. With Host, naming one makes the run a rehearsal, which is no hardware evidence.
	Engine string
	// EngineImage is an image, or the folder of an OCI image layout, in place of that engine's usual one,
	// or with Host of the profile's.
	EngineImage string
	// HubEndpoint is a mirror of the model hub. On a named cluster the pods download from it.
	// For the lab, this host does.
	HubEndpoint string
	// Weights replaces the profile's model with one that needs no hub: a folder of this machine,
	// pvc://[NAMESPACE:]CLAIM[/PATH] or oci://REPOSITORY@DIGEST. A claim is only read.
	Weights string

	// Allocation is device-plugin or dra. The default is the profile's, which for each built-in one is device-plugin.
	Allocation string
	// ScalerMode is external-push or metrics-api. The default is the profile's.
	ScalerMode string
	// MaxReplicas replaces the profile's scaling.max.
	MaxReplicas int
	// DevicesPerReplica replaces the profile's resources.accelerators, and sets the engine's parallelism to match.
	DevicesPerReplica int
	// Extended adds the extended checks, which never change the level.
	Extended bool
	// Cordon lets extended.node-drain cordon a node of a named cluster for a while. It still evicts only the run's pod.
	Cordon bool
	// Inject breaks a simulated run on purpose.
	Inject string
	// Workarounds are recorded in the report as the user declares them.
	Workarounds []string
	// Keep leaves the run's namespace, and the embedded lab, in place.
	Keep bool
	// KeepGoing goes on even if the preflight finds that the node would lose the run. The report records what it found.
	KeepGoing bool

	// Measure adds measurements of speed to the report. They are taken after the checks, and never change the claim.
	// A figure that could not be taken is listed as untested, and is a [Result.Failure].
	Measure bool
	// Samples is how often Measure times a cold start, a scale-out and a release. The default is 5, and the most is 50.
	// Serving is timed in ten times as many rounds of requests.
	Samples int
	// Reference is a file of log-probabilities from a trusted engine, with which extended.accuracy compares the device.
	// The default is the profile's, if it has one.
	Reference string

	// ImageMirror is a registry, with an optional path, that takes the place of every image's own.
	ImageMirror string
	// PullSecret names a Secret in the namespace SecretsFrom, with which every pod of the run pulls its images.
	PullSecret string
	// OperatorImage, GatewayImage and StubImage are for a named cluster that lacks them.
	OperatorImage, GatewayImage, StubImage string
	// Candidate is an OCI image layout whose operator, gateway and stub the embedded lab runs.
	Candidate string
	// KEDAImages is a registry path, such as ghcr.io/kedacore, from which the lab takes KEDA instead of building it.
	KEDAImages string
	// LabDevices is the number of simulated devices on each node that has any. The default is enough for the profile.
	LabDevices int
	// LabNodes is the number of the embedded lab's nodes, from 1 to 8. With more than one, the first has no devices.
	LabNodes int

	// Only, if set, picks the checks to run, and Skip leaves some out. Each entry is an ID or the start of one, such
	// as "scale.". A core check that does not run lowers the claim.
	Only, Skip []string
	// Serial runs one check at a time. Otherwise checks that share no service and no device run side by side.
	Serial bool
	// Verbose prints all that the checks wait for, and their results in full. The report always has both.
	Verbose bool

	// Checks are your own. They run after the built-in ones, and never change the claim.
	Checks []check.Check
	// Abandon, once closed, ends the wait for the clean-up. The report is on disk by then, and says what is unfinished.
	// The assay command closes it on a second signal.
	Abandon <-chan struct{}
}
