package identity

import (
	"errors"
	"fmt"
	"slices"
)

// Why devices do not count as distinct, from the worst to the mildest.
var (
	ErrSameDevice   = errors.New("replicas share one physical device")
	ErrShared       = errors.New("a shared device never counts as distinct")
	ErrUnidentified = errors.New("the device is unidentified")
)

// Distinct returns nil only if each replica holds devices, all of them whole, and no two are the same physical
// device. Otherwise the error wraps the worst of ErrSameDevice, ErrShared and ErrUnidentified that applies.
func Distinct(replicas ...[]Device) error {
	all := slices.Concat(replicas...)
	for i, a := range all {
		for _, b := range all[:i] {
			if sameHost(a, b) && (a.ID == b.ID || a.Physical != "" && a.Physical == b.Physical) {
				return fmt.Errorf("%w: %s and %s are the same device", ErrSameDevice, b, a)
			}
		}
	}
	if i := slices.IndexFunc(all, func(d Device) bool { return d.Sharing != "" }); i >= 0 {
		return fmt.Errorf("%w: %s is only part of a device (%s)", ErrShared, all[i], all[i].Sharing)
	}
	if len(replicas) == 0 || slices.ContainsFunc(replicas, func(devices []Device) bool { return len(devices) == 0 }) {
		return fmt.Errorf("%w: a replica holds no device that could be named", ErrUnidentified)
	}
	for i, a := range all {
		if a.Physical == "" || a.Node == "" {
			return fmt.Errorf("%w: %s cannot be traced to a physical device; see identity.ids in the profile",
				ErrUnidentified, a)
		}
		for _, b := range all[:i] {
			// A tool in a container may number devices anew, and a plugin may overrule kubelet.
			if sameHost(a, b) && a.Source != b.Source {
				return fmt.Errorf("%w: %s comes from %s and %s from %s, which may number devices differently",
					ErrUnidentified, b, b.Source, a, a.Source)
			}
		}
	}
	return nil
}

func sameHost(a, b Device) bool { return a.Node == b.Node || a.Boot != "" && a.Boot == b.Boot }
