package target

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/reporting/stackitem"
)

// A profile goes through the steps of this file, in order. Each returns a copy, and leaves its input as it was.
//
//	selectProfile   the user's folder, a built-in one, or one that is derived for the product
//	declare         with the user's options; this is what the rendering level judges and the report keeps
//	onStub          on simulated devices; the embedded lab has its own Running for this step
//	withTimeToRun   with longer limits, if it is simulated and the cluster or the operator needs them
//	withTimeToDownload  with a longer cold start, if the stack cannot prewarm
//	pinTo           kept to one node; this is what runs

// Profile is the device profile with the user's options applied.
type Profile struct {
	Declared *devices.Profile
	Origin   facts.Origin
	// Folder holds the files of a derived profile, without the user's options. The report keeps them for reuse.
	Folder map[string][]byte
	// cache is the profile's own, which -weights may have turned off.
	cache workload.Cache
}

// selectProfile picks among a vendor's profiles by the cluster's nodes, if there are any.
func selectProfile(device string, nodes []corev1.Node) (*devices.Profile, error) {
	if device != "" {
		return devices.Select(device, nodes)
	}
	var names []string
	for _, profile := range devices.All() {
		names = append(names, profile.Name)
	}
	return nil, fmt.Errorf("no device was given: set -device to a vendor, a profile's folder or one of %s",
		strings.Join(names, ", "))
}

func declare(c config.Config, selected *devices.Profile, simulated bool) (Profile, error) {
	declared, err := workload.Edit(selected, nil).WithAllocation(c.Allocation)
	if err != nil {
		return Profile{}, err
	}
	if c.DevicesPerReplica > 0 {
		declared, err = declared.WithDevicesPerReplica(c.DevicesPerReplica)
		if err != nil {
			return Profile{}, fmt.Errorf("devices-per-replica: %w", err)
		}
	}
	declared = workload.Edit(declared, func(m workload.Spec) {
		m.Rescale(func(s *workload.Scaling) {
			s.Max = cmp.Or(int32(c.MaxReplicas), s.Max)
			s.Mode = cmp.Or(c.ScalerMode, s.Mode)
		})
		c.ApplyOffline(m)
		m.SetImage(c.Mirrored(m.Image()))
		// In the lab the mirror is this host's to use, and a simulated engine downloads nothing.
		if kind, _, fromHub := m.Hub(); fromHub && c.HubEndpoint != "" && !simulated {
			m.SetHub(kind, c.HubEndpoint)
		}
		if !c.Stack.Prewarms {
			m.ChangeCache(func(cache *workload.Cache) { cache.Prewarm = false })
		}
	})
	origin := facts.Origin{Kind: originOf(selected), Digest: digestOf(selected)}
	profile := Profile{Declared: declared, Origin: origin, cache: workload.Main(selected).Cache()}
	if selected.DerivedFrom != "" {
		profile.Folder, err = selected.Files()
	}
	return profile, err
}

// onStub is the profile on the simulated devices of a named cluster. Only a node that was built as a simulated one,
// such as a kept lab's, has driver files to mount.
func onStub(c config.Config, declared *devices.Profile, stubImage string, hasDriverFiles bool) *devices.Profile {
	written := workload.Main(declared)
	unpacks := written.WeightsImage() != "" // the real model is unpacked, whatever the engine
	simulated := workload.Edit(declared.Simulated(stubImage), func(m workload.Spec) {
		if c.SecretsFrom == "" {
			m.SetModelSecret("") // the stub asks no hub
		}
		if unpacks {
			m.ChangeCache(func(cache *workload.Cache) { cache.Size = written.Cache().Size })
		}
		if !hasDriverFiles {
			m.DropHostMounts()
		}
	})
	if unpacks {
		simulated.Limits.Prewarm = declared.Limits.Prewarm
	}
	return simulated
}

// withTimeToDownload is for a stack that does not prewarm, where the first engine fetches the weights itself.
func withTimeToDownload(profile *devices.Profile) *devices.Profile {
	download := profile.Limits.Prewarm.Duration
	slower := workload.Edit(profile, func(m workload.Spec) {
		m.Rescale(func(s *workload.Scaling) { s.ActivationTimeout += download })
	})
	slower.Limits.ColdStart.Duration += download
	return slower
}

// pinTo keeps the engine to the node with that hostname. With no hostname, it changes nothing.
func pinTo(profile *devices.Profile, hostname string) *devices.Profile {
	return workload.Edit(profile, func(m workload.Spec) {
		if hostname != "" {
			m.KeepTo(labels.Set{corev1.LabelHostname: hostname})
		}
	})
}

// originOf tells a built-in profile from a copy that kept its name, by which reports and policies know a device.
func originOf(profile *devices.Profile) string {
	builtIn := devices.All()
	i := slices.IndexFunc(builtIn, func(p *devices.Profile) bool { return p.Name == profile.Name })
	switch {
	case i < 0 && profile.DerivedFrom != "":
		return stackitem.Derived + profile.DerivedFrom
	case i < 0:
		return "custom"
	case digestOf(builtIn[i]) == digestOf(profile):
		return "built-in"
	}
	return "edited copy of a built-in"
}

// digestOf changes with any value in a profile's folder, but not with its comments, layout or secrets.
func digestOf(profile *devices.Profile) string {
	content := *profile
	content.Default = false
	text := workload.Documents(&content)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(redact.WithoutSecrets(profile, text)))
}
