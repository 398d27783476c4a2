// Package identity names the devices that a pod holds, and decides whether replicas hold distinct ones.
//
// Everything here is pure, and leans away from a claim: what cannot be traced to a whole physical device is
// never distinct from anything.
package identity

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Source is a place where a pod's devices can be read.
type Source string

const (
	// Annotation is the pod annotation of the vendor's plugin that Rules.Annotation names.
	Annotation Source = "annotation"
	// PodStatus is kubelet's allocatedResourcesStatus.
	PodStatus Source = "pod-status"
	// DRA is the pod's ResourceClaims, joined to the driver's ResourceSlices.
	DRA Source = "dra"
	// Tool is the vendor's tool, run inside the pod.
	Tool Source = "tool"
	// HAMi is that scheduler's pod annotation. It overrides kubelet, so it always comes first and is not listed in Rules.
	HAMi Source = "hami"
)

// Rules are a vendor's conventions for naming devices.
type Rules struct {
	// Sources are tried in order; the first that names a physical device or a share decides.
	Sources []Source `json:"sources"`
	// Annotation is the key of a pod annotation that holds a comma list of IDs.
	Annotation string `json:"annotation,omitempty"`
	// DRADriver is the driver whose devices count, among those that a pod claims.
	DRADriver string `json:"draDriver,omitempty"`
	// DRAAttribute is the attribute in which that driver publishes a device's ID. It defaults to uuid.
	DRAAttribute string `json:"draAttribute,omitempty"`
	// IDs are the forms that an ID takes, in any source. The first that matches decides.
	IDs []Notation `json:"ids"`
	// SharedWhen lists node labels which show that devices are shared even where IDs do not.
	SharedWhen []SharingLabel `json:"sharedWhen,omitempty"`
}

// Notation is one form of device ID.
type Notation struct {
	// Pattern's group named "physical", if it has one, captures the physical device.
	Pattern *regexp.Regexp `json:"pattern"`
	// Sharing names the mechanism if such an ID is only a part of a device.
	Sharing string `json:"sharing,omitempty"`
}

// SharingLabel says that a node whose Label matches Pattern shares its devices by the mechanism Sharing.
type SharingLabel struct {
	Label   string         `json:"label"`
	Pattern *regexp.Regexp `json:"pattern"`
	Sharing string         `json:"sharing"`
}

// Validate reports the first mistake, starting with the name of its field.
func (r Rules) Validate() error {
	known := []Source{Annotation, PodStatus, DRA, Tool}
	if len(r.Sources) == 0 {
		return fmt.Errorf("sources: required: some of %v", known)
	}
	for i, source := range r.Sources {
		switch {
		case !slices.Contains(known, source):
			return fmt.Errorf("sources[%d]: expected one of %v, got %q", i, known, source)
		case source == Annotation && r.Annotation == "":
			return errors.New("annotation: required with the source annotation")
		case source == DRA && r.DRADriver == "":
			return errors.New("draDriver: required with the source dra")
		}
	}
	if len(r.IDs) == 0 {
		return errors.New("ids: required: at least the pattern of a whole device's ID")
	}
	for i, notation := range r.IDs {
		if notation.Pattern == nil || notation.Sharing == "" && notation.Pattern.SubexpIndex("physical") < 0 {
			return fmt.Errorf("ids[%d].pattern: expected a group (?P<physical>...) around the physical device, or a value for "+
				"sharing", i)
		}
	}
	for i, label := range r.SharedWhen {
		if label.Label == "" || label.Pattern == nil || label.Sharing == "" {
			return fmt.Errorf("sharedWhen[%d]: label, pattern and sharing are required", i)
		}
	}
	return nil
}

// trace reads an ID by the first notation that matches all of it. An ID in no notation has no physical device.
func (r Rules) trace(id string) Device {
	for _, notation := range r.IDs {
		match := notation.Pattern.FindStringSubmatch(id)
		if match == nil || match[0] != id {
			continue
		}
		device := Device{ID: id, Sharing: notation.Sharing}
		if i := notation.Pattern.SubexpIndex("physical"); i >= 0 {
			device.Physical = strings.ToLower(match[i])
		}
		return device
	}
	return Device{ID: id}
}

// isID reports whether text can name a device. The values "void", "none", "all", the empty one and the mount
// path, which runtimes put where IDs would be, cannot.
func isID(text string) bool {
	name, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "::")
	return !slices.Contains([]string{"", "void", "none", "all", "n/a"}, name) && !strings.HasPrefix(name, "/var/run/")
}
