package conformance

// Options say what a run does. Each has a flag of the same meaning; see [Flags]. Names of levels,
// devices, engines, modes and faults may be in any letter case.
type Options struct {
	// Level is rendering, runtime, integrated or scale-to-zero. The default is rendering.
	Level string
	// Device is a vendor, a profile's name or a profile's folder.
	Device string
	// Out is the report's folder, which must be new or empty. The default is a new one under assay-reports/.
	Out string
	// Key is the signing key, a file or env://NAME. The default is made once in the user's config folder.
	Key string

	// Kubeconfig and Context name a cluster. With neither, the run uses the embedded lab.
	Kubeconfig, Context string
	// Namespace is the namespace that the run creates and owns. The default is assay-ID.
	Namespace string
	// SecretsFrom is the namespace from which the Secrets that the profile names are copied.
	SecretsFrom string
	// Simulate puts the stub and the simulated device plugin on a named cluster.
	Simulate bool
	// Endpoint is an OpenAI server on this host, for the runtime level without Kubernetes.
	Endpoint string
	// Implementation is a file that describes another operator of the API.
	Implementation string

	// Engine is what the embedded lab runs behind the simulated devices: stub, llama.cpp or vllm. The default is the stub.
	Engine string
	// EngineImage is an image, or the folder of an OCI image layout, in place of that engine's usual one.
	EngineImage string
	// HubEndpoint is a mirror of the model hub. On a named cluster the pods download from it; for the lab, this host does.
	HubEndpoint string

	// ScalerMode is external-push or metrics-api. The default is the profile's.
	ScalerMode string
	// MaxReplicas replaces the profile's scaling.max.
	MaxReplicas int
	// Extended adds the extended checks, which never change the level.
	Extended bool
	// Inject breaks a simulated run on purpose.
	Inject string
	// Workarounds are recorded in the report as the user declares them.
	Workarounds []string
	// Keep leaves the run's namespace, and the embedded lab, in place.
	Keep bool

	// ImageMirror is a registry, with an optional path, that takes the place of every image's own.
	ImageMirror string
	// OperatorImage, GatewayImage and StubImage are for a named cluster that lacks them.
	OperatorImage, GatewayImage, StubImage string
	// Candidate is an OCI image layout whose operator, gateway and stub the embedded lab runs.
	Candidate string
	// KEDAImages is a registry path, such as ghcr.io/kedacore, from which the lab takes KEDA instead of building it.
	KEDAImages string
	// LabDevices is the number of simulated devices. The default is enough for the profile.
	LabDevices int
}
