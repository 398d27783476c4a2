// Package imagefacts records which images a run used: what the pod asked for, what the registry held under that name
// at the start and at the end, and what the node really ran. Where these disagree, or one is unknown, it says so and
// makes nothing up.
package imagefacts

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/reports"
)

// Options say how to reach registries. Logins come from pull secrets, then from the user's Docker keychain.
type Options struct {
	// Hosts maps a registry's host, as the cluster names it, to the address at which this process reaches it.
	Hosts map[string]string
	// Timeout bounds one look-up. The default is ten seconds.
	Timeout time.Duration
	// Redactor, if set, learns every credential that is used.
	Redactor *redact.Redactor
}

// Sighting is an image in a role, at one moment.
type Sighting struct {
	Role string
	// Reference is from the pod's spec.
	Reference string
	// ImageID is from the container's status, and empty until the container has started.
	ImageID string
	// Platform is the node's, as [Platform] gives it, or empty.
	Platform string
}

// Recorder is safe for concurrent use.
type Recorder struct {
	options Options

	mu        sync.Mutex // guards the fields below
	logins    map[string]authn.AuthConfig
	sightings []Sighting
	// first waits for, and returns, the look-up that began when a reference was first seen.
	first map[string]func() lookup
}

// New returns an empty Recorder.
func New(options Options) *Recorder {
	return &Recorder{options: options, logins: map[string]authn.AuthConfig{}, first: map[string]func() lookup{}}
}

// ForCluster returns a Recorder that looks images up as the cluster would, also in a registry that only the cluster
// knows as localhost.
func ForCluster(ctx context.Context, cluster *kube.Cluster, redactor *redact.Redactor) *Recorder {
	options := Options{Redactor: redactor}
	local := cluster.LocalRegistry(ctx)
	if local.Host != "" && local.HostFromContainerRuntime != "" {
		options.Hosts = map[string]string{local.HostFromContainerRuntime: local.Host}
	}
	return New(options)
}

// Observe records a sighting, and may be called for every event of a watch. It does not block: the first sighting of
// a reference starts a look-up in the background.
func (r *Recorder) Observe(ctx context.Context, sighting Sighting) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains(r.sightings, sighting) {
		return
	}
	r.sightings = append(r.sightings, sighting)
	if _, seen := r.first[sighting.Reference]; !seen {
		r.first[sighting.Reference] = r.startLookup(context.WithoutCancel(ctx), sighting.Reference)
	}
}

// ObserveContainer is Observe for the container, or init container, of that name in pod.
func (r *Recorder) ObserveContainer(ctx context.Context, role string, pod *corev1.Pod, name, platform string) {
	sighting := Sighting{Role: role, Platform: platform}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if container.Name == name {
			sighting.Reference = container.Image
		}
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Name == name && (status.State.Waiting == nil || status.LastTerminationState.Terminated != nil) {
			sighting.ImageID = status.ImageID
		}
	}
	if sighting.Reference != "" {
		r.Observe(ctx, sighting)
	}
}

// Platform returns "linux/arm64" and the like, or "" if the node does not say.
func Platform(node *corev1.Node) string {
	if node == nil || node.Status.NodeInfo.Architecture == "" {
		return ""
	}
	return node.Status.NodeInfo.OperatingSystem + "/" + node.Status.NodeInfo.Architecture
}

// Images looks every reference up again, all at once, and returns the record sorted by role.
func (r *Recorder) Images(ctx context.Context) []reports.Image {
	r.mu.Lock()
	sightings := slices.Clone(r.sightings)
	first, last := map[string]func() lookup{}, map[string]func() lookup{}
	for reference, result := range r.first {
		first[reference], last[reference] = result, r.startLookup(ctx, reference)
	}
	r.mu.Unlock()

	var images []reports.Image
	for _, s := range sightings {
		superseded := slices.ContainsFunc(sightings, func(other Sighting) bool { return other.refines(s) })
		if !superseded {
			images = append(images, describe(s, first[s.Reference](), last[s.Reference]()))
		}
	}
	slices.SortStableFunc(images, func(a, b reports.Image) int { return cmp.Compare(a.Role, b.Role) })
	return images
}

// refines reports whether s says all that earlier says, and more.
func (s Sighting) refines(earlier Sighting) bool {
	return s != earlier && s.Role == earlier.Role && s.Reference == earlier.Reference &&
		(earlier.ImageID == "" || earlier.ImageID == s.ImageID) &&
		(earlier.Platform == "" || earlier.Platform == s.Platform)
}

func (r *Recorder) startLookup(ctx context.Context, reference string) func() lookup {
	result := sync.OnceValue(func() lookup { return r.lookUp(ctx, reference) })
	go result()
	return result
}
