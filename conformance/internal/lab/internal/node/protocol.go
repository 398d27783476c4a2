// Package node is the first process of the lab's namespaces. It builds a private filesystem and
// network, runs the control plane and the first Kubernetes node in them, and is the only way in from the caller's
// loopback. Any further nodes are its children, in namespaces of their own on one bridge.
//
// All state is in memory that belongs to the namespaces, so the end of this process, however it
// comes, is the end of every process, file, mount and firewall rule of the lab. The exception is
// a node with a Disk, which empties that folder as it ends.
//
// The caller writes a Spec to standard input and reads a Status from standard output. The node
// then lives until it gets SIGTERM, or until standard input closes unless it was asked to detach first.
package node

import (
	"slices"
	"strings"
	"time"

	"github.com/assay-project/assay/internal/hub"
)

// Spec describes the node to start.
type Spec struct {
	// Cluster and Containerd are the folders of the installed packages.
	Cluster, Containerd string
	KubernetesVersion   string
	// HPASyncPeriod is how often the HorizontalPodAutoscalers look.
	HPASyncPeriod time.Duration
	// Nodes is how many the lab has, from 1 to MostNodes.
	Nodes int
	// WorkerTaints are on every node but the first from its start. Each has the form key=value:Effect.
	WorkerTaints []string
	// Files are created in each node's private filesystem before anything starts.
	Files []File

	// HostPaths maps paths of the lab to the host's files and folders that they show, read-only.
	HostPaths map[string]string
	// Devices, if set, are the host's own, which the first node offers to pods.
	Devices *Devices
	// KeepGroups leaves every process in the caller's groups, through which an ordinary user reaches devices.
	KeepGroups bool
	// Disk, if set, is an empty folder that holds the node's images, volumes and containers in place of memory.
	Disk string
	// AbandonedDisks are those of nodes that were killed outright. Their files belong to the lab's
	// users, so only another node can remove them.
	AbandonedDisks []string
	// LayerFiles are files of the host, by digest, that the registry serves as if they had been pushed to it.
	LayerFiles map[string]string
	// Model, if set, is served at HubEndpoint from the folder ModelDir.
	Model    *hub.Model
	ModelDir string
}

// Devices are accelerators that a CDI spec among the node's Files describes.
type Devices struct {
	// Resource is the name under which pods ask for them.
	Resource string
	// CDINames gives each one's full name in the spec, by the ID that the vendor's tool has for it.
	CDINames map[string]string
}

// File is a file that a device's driver would have put on the host.
type File struct {
	// Path lies under one of PrivateFolders.
	Path    string
	Content []byte
	Mode    uint32
}

// Status is the node's one answer: the API server is ready, or why it is not.
type Status struct {
	Kubeconfig []byte
	Error      string
}

// Request is what the caller may write after the Spec. It has one field set, and gets no answer.
type Request struct {
	// Detach asks the lab to outlive its caller. It is the last request.
	Detach bool
	// Kill names a worker that is to end as in a power cut.
	Kill string
}

// File descriptors that the caller passes.
const (
	// APIServerFD and RegistryFD listen on the caller's loopback.
	APIServerFD = 3 + iota
	RegistryFD
	// DiskLockFD is passed with a Disk. It holds the lock that tells other labs that the disk is in use.
	DiskLockFD
)

const (
	// Name is the first node's name in Kubernetes.
	Name = "lab"
	// Registry is the image registry's address inside the lab.
	Registry = "localhost:5000"
	// SandboxImage must be pushed to the registry before a pod can start.
	SandboxImage = Registry + "/assay/pause:lab"
	// HubEndpoint is where pods find the lab's model hub.
	HubEndpoint = "http://" + hubAddress
	// Provisioner makes the volumes of a lab that has several nodes.
	Provisioner = "assay.dev/lab"
)

const (
	// nodeIP is the first node's.
	nodeIP          = "10.200.0.1"
	hubAddress      = nodeIP + ":8080"
	registryAddress = nodeIP + ":5000"
)

// Hides reports whether the lab has a private folder where the host has this path.
func Hides(path string) bool {
	return slices.ContainsFunc(PrivateFolders, func(dir string) bool { return strings.HasPrefix(path, dir+"/") })
}

// PrivateFolders are empty inside the lab, and nothing written there outlasts it.
var PrivateFolders = []string{"/run", "/etc", "/opt", "/tmp", "/usr/local", "/var/lib", "/var/log"}
