package devices

import (
	"regexp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/internal/family"
	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/stub/simulation"
)

// Profile is one device's folder. The fields with a JSON name are profile.yaml.
type Profile struct {
	Name string `json:"name"`
	// Title is the product as its maker names it.
	Title string `json:"title"`
	// Default makes this the built-in profile that its vendor's name selects where there are no nodes to match.
	Default bool `json:"default,omitempty"`
	// DerivedFrom names the built-in profile from which Assay made this one, for a product that had none.
	DerivedFrom string `json:"derivedFrom,omitempty"`

	Match       Match          `json:"match"`
	KnownAnswer KnownAnswer    `json:"knownAnswer"`
	LongStream  LongStream     `json:"longStream"`
	Limits      Limits         `json:"limits"`
	Tool        inventory.Tool `json:"tool"`
	Identity    identity.Rules `json:"identity"`
	// Engine describes the runtime's family, if that is not built in.
	Engine *family.Family `json:"engine,omitempty"`
	// PluginPods are the ways in which the vendor's device plugin may be installed.
	PluginPods []PluginPods `json:"pluginPods,omitempty"`
	NodeLabels NodeLabels   `json:"nodeLabels,omitzero"`
	// DRA is needed only where the defaults do not describe the vendor's DRA driver.
	DRA DRA `json:"dra,omitzero"`
	// CacheListing, run in a backend, prints the cached weights for ParseCacheListing. It defaults to GNU find.
	CacheListing []string `json:"cacheListing,omitempty"`
	// Inspection is needed only for an unusual image, or for a vendor whose device files are not known.
	Inspection Inspection `json:"inspection,omitzero"`
	// Host is needed for -host, unless the machine has a CDI spec that names each device by the tool's ID.
	Host Host `json:"host,omitzero"`
	// Reference names a file in the folder, made by `assay reference`, with which extended.accuracy compares the device.
	Reference string `json:"reference,omitempty"`
	// Public names the variables, flags and annotations whose values a report may show, besides the harmless ones.
	Public []string `json:"public,omitempty"`
	// Simulation is nil for a profile that runs only on hardware.
	Simulation *Simulation `json:"simulation,omitempty"`

	// Vendor is the runtime's vendor.
	Vendor  string                     `json:"-"`
	Runtime *v1alpha1.InferenceRuntime `json:"-"`
	// Service has no namespace.
	Service *v1alpha1.LLMService `json:"-"`
	// HardwareProfile is nil if the folder has none.
	HardwareProfile *hardwarev1.HardwareProfile `json:"-"`
	// ReferencePath is the absolute path of Reference, or empty.
	ReferencePath string `json:"-"`
	// Warnings say what is valid but unlikely to be meant, and what was assumed in choosing the profile.
	Warnings []string `json:"-"`

	// namesake is the match of the built-in profile whose name a user's folder has, if it differs from the folder's.
	namesake *Match
}

// Match says which hardware the profile is for.
type Match struct {
	// Product is sought in the product's name, from the tool or a node label, where "-", "_" and " " are alike.
	Product *regexp.Regexp `json:"product"`
	// The bounds on one device's memory tell products of one name apart; 0 is no bound.
	MinMemoryMiB int `json:"minMemoryMiB,omitempty"`
	MaxMemoryMiB int `json:"maxMemoryMiB,omitempty"`
	// Sharing names the mechanism, such as "mig", if a derived profile is for shares of the product.
	Sharing string `json:"sharing,omitempty"`
	// Labels are further conditions on a node. A label that is absent reads as empty.
	Labels map[string]*regexp.Regexp `json:"labels,omitempty"`
}

// KnownAnswer is a question that the model gets right on a sound device.
type KnownAnswer struct {
	Prompt string `json:"prompt"`
	// Answers are the accepted words or phrases; one is enough.
	Answers []string `json:"answers"`
	// MaxTokens defaults to 32.
	MaxTokens int `json:"maxTokens,omitempty"`
}

// LongStream is a request that, with ignore_eos, lasts several seconds and ends within the drain timeout.
type LongStream struct {
	Prompt string `json:"prompt"`
	Tokens int    `json:"tokens"`
}

// Limits bound the suite's waits.
type Limits struct {
	// Ready is for a pod that loads no model, such as the gateway, to become ready.
	Ready metav1.Duration `json:"ready"`
	// Prewarm is for pulling the engine's image and fetching the weights.
	Prewarm metav1.Duration `json:"prewarm"`
	// ColdStart is from no backend to the first token.
	ColdStart metav1.Duration `json:"coldStart"`
	// ScaleOut is from demand for more replicas until all are ready.
	ScaleOut metav1.Duration `json:"scaleOut"`
	// ScaleDown is from the last response until the backend's pods are gone.
	ScaleDown metav1.Duration `json:"scaleDown"`
	// Request is for one warm request, the long stream included, or one command in a pod.
	Request metav1.Duration `json:"request"`
	// Drain is from deleting a busy pod until it is gone.
	Drain metav1.Duration `json:"drain"`
	// Exit is from the end of the stabilization time until an idle backend's pods are gone: KEDA's poll, the
	// engine's own exit, and kubelet's clean-up. It also bounds the end of a pod that was still starting.
	// It is optional; zero means 6 s.
	Exit metav1.Duration `json:"exit,omitzero"`
}

// PluginPods finds device-plugin pods in any namespace. Other pods may share the labels, so the container counts too.
type PluginPods struct {
	// Selector is a label selector, as kubectl takes it.
	Selector  string `json:"selector"`
	Container string `json:"container"`
}

// NodeLabels are the keys of the node labels that give facts for a report's baseline. Any may be absent on a node.
type NodeLabels struct {
	Product string `json:"product,omitempty"`
	Memory  string `json:"memory,omitempty"`
	Count   string `json:"count,omitempty"`
	Driver  string `json:"driver,omitempty"`
	Runtime string `json:"runtime,omitempty"`
	Sharing string `json:"sharing,omitempty"`
}

// Simulation is how the device is imitated where there is none.
type Simulation struct {
	Hardware simulation.Hardware `json:"hardware"`
	// Labels are added to those that the runtime's node selector asks for.
	Labels    map[string]string `json:"labels,omitempty"`
	Taint     *corev1.Taint     `json:"taint,omitempty"`
	HostFiles []HostFile        `json:"hostFiles,omitempty"`
	DRA       SimulatedDRA      `json:"dra,omitzero"`
}

// HostFile is a file that the driver would put on the node. Its folders are implied.
type HostFile struct {
	Path    string `json:"path"`
	Content string `json:"content,omitempty"`
	// Stub makes the file an executable copy of the stub binary.
	Stub bool `json:"stub,omitempty"`
}

// Resource returns the extended resource that the device plugin advertises. It is empty with DRA alone.
func (p *Profile) Resource() corev1.ResourceName {
	return corev1.ResourceName(p.Runtime.Spec.Accelerator.ResourceName)
}

// Identify returns the devices that a pod holds; see identity.Rules.Identify.
func (p *Profile) Identify(o identity.Observation) ([]identity.Device, error) {
	return p.Identity.Identify(p.Resource(), o)
}
