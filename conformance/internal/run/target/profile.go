package target

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/manifests"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// A profile goes through the steps of this file, in order. Each returns a copy, and leaves its input as it was.
//
//	selectProfile   the user's folder, or a built-in one
//	declare         with the user's options; this is what the rendering level judges and the report keeps
//	onStub          on simulated devices; the embedded lab has its own Running for this step
//	withTimeToRun   with longer limits, if it is simulated and the cluster or the operator needs them
//	pinTo           kept to one node; this is what runs

// Profile is the device profile with the user's options applied.
type Profile struct {
	Declared *devices.Profile
	Origin   facts.Origin
	// cache is the profile's own, which -weights may have turned off.
	cache v1alpha1.Cache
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
	declared, err := copyOf(selected).WithAllocation(c.Allocation)
	if err != nil {
		return Profile{}, err
	}
	if c.DevicesPerReplica > 0 {
		declared, err = declared.WithDevicesPerReplica(c.DevicesPerReplica)
		if err != nil {
			return Profile{}, fmt.Errorf("devices-per-replica: %w", err)
		}
	}
	scaling := &declared.Service.Spec.Scaling
	scaling.Max = cmp.Or(int32(c.MaxReplicas), scaling.Max)
	scaling.ScalerMode = cmp.Or(c.ScalerMode, scaling.ScalerMode)
	if c.ScalerMode == v1alpha1.ScalerExternalPush {
		scaling.ScalerMode = "" // the default, which an implementation without the field has too
	}

	c.ApplyOffline(declared.Service)
	engine := &declared.Runtime.Spec.Container
	engine.Image = c.Mirrored(engine.Image)
	// In the lab the mirror is this host's to use, and a simulated engine downloads nothing.
	kind, fromHub := hub.KindOf(declared.Service.Spec.Model.Source.URI)
	if fromHub && c.HubEndpoint != "" && !simulated {
		manifests.SetHub(engine, kind, c.HubEndpoint)
	}
	origin := facts.Origin{Kind: originOf(selected), Digest: digestOf(selected)}
	return Profile{Declared: declared, Origin: origin, cache: selected.Service.Spec.Cache}, nil
}

// onStub is the profile on the simulated devices of a named cluster. Only a node that was built as a simulated one,
// such as a kept lab's, has driver files to mount.
func onStub(c config.Config, declared *devices.Profile, stubImage string, hasDriverFiles bool) *devices.Profile {
	simulated := declared.Simulated(stubImage)
	if c.SecretsFrom == "" {
		simulated.Service.Spec.Model.Source.SecretRef = nil // the stub asks no hub
	}
	if manifests.Main(declared).WeightsImage() != "" {
		// The real model is unpacked, whatever the engine.
		simulated.Service.Spec.Cache.Size = declared.Service.Spec.Cache.Size
		simulated.Limits.Prewarm = declared.Limits.Prewarm
	}
	if !hasDriverFiles {
		simulated.Runtime.Spec.Accelerator.HostMounts = []string{}
	}
	return simulated
}

// pinTo keeps the engine to the node with that hostname. With no hostname, it changes nothing.
func pinTo(profile *devices.Profile, hostname string) *devices.Profile {
	pinned := copyOf(profile)
	if hostname != "" {
		accelerator := &pinned.Runtime.Spec.Accelerator
		accelerator.NodeSelector = labels.Merge(accelerator.NodeSelector, labels.Set{corev1.LabelHostname: hostname})
	}
	return pinned
}

// copyOf returns a profile whose manifests can be changed.
func copyOf(profile *devices.Profile) *devices.Profile {
	copied := *profile
	copied.Runtime, copied.Service = profile.Runtime.DeepCopy(), profile.Service.DeepCopy()
	return &copied
}

// originOf tells a built-in profile from a copy that kept its name, by which reports and policies know a device.
func originOf(profile *devices.Profile) string {
	builtIn := devices.All()
	i := slices.IndexFunc(builtIn, func(p *devices.Profile) bool { return p.Name == profile.Name })
	switch {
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
	// They were read from JSON, so they encode.
	text, _ := json.Marshal([]any{content, content.Runtime, content.Service, content.HardwareProfile})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(redact.WithoutSecrets(profile, text)))
}
