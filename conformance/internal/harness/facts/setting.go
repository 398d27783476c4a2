package facts

import (
	"cmp"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/reports"
)

// setting is what a run learnt about the software and the settings that it ran on.
type setting struct {
	// judged is the zero Stack for an endpoint.
	judged stack.Stack
	// running is the profile as it ran, and sent holds the main service's manifests as they left the suite.
	running *devices.Profile
	sent    workload.Spec

	atEndpoint    bool
	endpointModel string
	lab           Lab
	reusedWeights bool
	// weights is the revision of a model that is from no hub.
	weights reading

	kubernetes, helm string
	components       map[string]Component // by role
	images           []reports.Image

	topology, revision, trigger string
	// capacity is each node's number of devices when the run began.
	capacity       map[string]int
	backendDevices []identity.Device
	// memoryReadAfterRelease is true if that was done for each device of the backend.
	memoryReadAfterRelease bool
	// rejected holds, by pod, why kubelet ended a backend pod that never was a replica.
	rejected map[string]string
}

// The roles of the components whose versions are in the baseline.
const (
	RoleKEDA   = "keda"
	RolePlugin = "device-plugin"
)

// ImagePull names the measurement of how long kubelet took to pull the engine's image.
const ImagePull = "image pull"

// Component is a container of the stack under test, outside the run's namespace.
type Component struct {
	Namespace, Image string
	// Version is the one in its pod's labels, if any.
	Version string
}

// Lab is what is known only of the embedded lab.
type Lab struct {
	HPASyncPeriod string
	// The origins say whether each is its maker's release, or how it was built.
	ContainerdOrigin, KEDAOrigin, StackOrigin string
	// DevicesOrigin is set if the lab had the machine's own devices. It says how containers got them.
	DevicesOrigin string
	// ImageOrigin is set if the lab ran the profile's own engine, and ModelOrigin if it also fetched the model.
	ImageOrigin, ModelOrigin string
	// Engine names the engine that the lab ran on the CPU. It is empty for the stub, and for the profile's own.
	Engine string
}

// SawProfile notes the profile as it runs, and the main service's manifests with any injected fault.
func (f *Facts) SawProfile(running *devices.Profile, sent workload.Spec) {
	f.locked(func() { f.running, f.sent = running, sent })
}

// SawStack notes the stack that the run judges.
func (f *Facts) SawStack(judged stack.Stack) { f.locked(func() { f.judged = judged }) }

// stackJudged takes the version from the stack's controller: the tag of its image, or else its pod's label.
func (f *Facts) stackJudged() *reports.Stack {
	if f.judged.Name == "" {
		return nil
	}
	controller := f.components[f.judged.Controller().Role]
	version := cmp.Or(kube.ImageTag(controller.Image), controller.Version)
	return &reports.Stack{Name: f.judged.Name, Version: version, Digest: f.judged.Digest}
}

// SawEndpoint notes that the engine is the user's own server.
func (f *Facts) SawEndpoint() { f.locked(func() { f.atEndpoint = true }) }

// SawEndpointModel notes which model that server says that it serves.
func (f *Facts) SawEndpointModel(id string) { f.locked(func() { f.endpointModel = id }) }

// SawLab notes that the cluster is the embedded lab.
func (f *Facts) SawLab(lab Lab) { f.locked(func() { f.lab = lab }) }

// SawReusedWeights notes that the run took over weights that an earlier run downloaded.
func (f *Facts) SawReusedWeights() { f.locked(func() { f.reusedWeights = true }) }

// SawKubernetes notes the API server's version.
func (f *Facts) SawKubernetes(version string) { f.locked(func() { f.kubernetes = version }) }

// SawHelm notes the version of the helm that installed the operator for this run.
func (f *Facts) SawHelm(version string) { f.locked(func() { f.helm = version }) }

// SawComponent notes the container that has a role, such as RoleKEDA.
func (f *Facts) SawComponent(role string, c Component) { f.locked(func() { f.components[role] = c }) }

// SawImages notes every image that ran.
func (f *Facts) SawImages(images []reports.Image) { f.locked(func() { f.images = images }) }

// SawTopology notes the evidence file that holds the vendor's view of the topology.
func (f *Facts) SawTopology(path string) { f.locked(func() { f.topology = path }) }

// SawRevision notes the model's revision in the prewarmed cache.
func (f *Facts) SawRevision(commit string) { f.locked(func() { f.revision = commit }) }

// SawWeights notes the revision of a model that is from no hub, and what that is the digest of.
func (f *Facts) SawWeights(revision, source string) {
	f.locked(func() { f.weights = reading{revision, source} })
}

// SawTrigger notes the type of the KEDA trigger that woke the backend.
func (f *Facts) SawTrigger(kind string) { f.locked(func() { f.trigger = kind }) }

// SawCapacity notes how many devices each node had when the run began.
func (f *Facts) SawCapacity(byNode map[string]int) { f.locked(func() { f.capacity = byNode }) }

// SawBackendDevices notes the devices that the first backend was given.
func (f *Facts) SawBackendDevices(held []identity.Device) {
	f.locked(func() { f.backendDevices = held })
}

// SawMemoryAfterRelease notes that the memory of each of the backend's devices was read after the backend had gone.
func (f *Facts) SawMemoryAfterRelease() { f.locked(func() { f.memoryReadAfterRelease = true }) }

// SawRejectedPod notes a backend pod that ended without ever being a replica, with kubelet's reason.
func (f *Facts) SawRejectedPod(name, reason string) { f.locked(func() { f.rejected[name] = reason }) }
