package devices

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/internal/parallelism"
	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
)

// mismatchField is in the warning about arguments that disagree with the accelerators.
const mismatchField = ": spec.resources.accelerators: "

// WithDevicesPerReplica returns the profile with count accelerators for each replica, and an engine that uses them
// all. Pipeline and data parallelism stay as the profile has them, and tensor parallelism makes up the rest.
// The manifests are copies.
func (p *Profile) WithDevicesPerReplica(count int) (*Profile, error) {
	flags := p.parallelFlags()
	kept := parallelism.Flags{Pipeline: flags.Pipeline, Data: flags.Data}
	if count < 1 {
		return nil, fmt.Errorf("a replica needs at least 1 device, not %d", count)
	}
	if count%kept.Devices() != 0 {
		return nil, fmt.Errorf("the profile %s has %s, so the devices of a replica must be a multiple of %d, not %d",
			p.Name, strings.Join(kept.Given(), " and "), kept.Devices(), count)
	}

	s := *p
	s.Runtime, s.Service, s.HardwareProfile = p.Runtime.DeepCopy(), p.Service.DeepCopy(), p.HardwareProfile.DeepCopy()
	resources := &s.Service.Spec.Resources
	resources.Accelerators = new(int32(count))
	delete(resources.Requests, p.Resource())
	delete(resources.Limits, p.Resource())
	if s.HardwareProfile != nil {
		defaultToAccelerators(s.HardwareProfile, count)
	}

	outdated := func(warning string) bool { return strings.Contains(warning, mismatchField) }
	s.Warnings = slices.DeleteFunc(slices.Clone(p.Warnings), outdated)
	switch {
	case p.Family().NeedsParallelFlags() || flags.Tensor.Name != "":
		s.setTensorParallelism(count / kept.Devices())
	case count > 1:
		s.Warnings = append(s.Warnings, fmt.Sprintf("no flag for parallelism is known for the family %s, so none was "+
			"added; unless the engine uses all %d devices by itself, add its flag to the profile",
			p.Runtime.Spec.Family, count))
	}
	return &s, nil
}

func (p *Profile) setTensorParallelism(size int) {
	runtime, service := &p.Runtime.Spec.Container, &p.Service.Spec.Runtime
	flags := p.Family().ParallelFlags()
	runtime.Args = flags.WithoutTensor(runtime.Args)
	service.ArgsOverride = flags.WithoutTensor(service.ArgsOverride)
	if size > 1 {
		service.ArgsOverride = append(service.ArgsOverride, flags.TensorArgument(size))
	}
}

// defaultToAccelerators makes a service that names no resources get count accelerators, as its engine now expects.
func defaultToAccelerators(profile *hardwarev1.HardwareProfile, count int) {
	wanted := intstr.FromInt32(int32(count))
	for i := range profile.Spec.Identifiers {
		identifier := &profile.Spec.Identifiers[i]
		if identifier.ResourceType != hardwarev1.ResourceAccelerator {
			continue
		}
		identifier.DefaultCount = wanted
		if identifier.MinCount.IntValue() > count {
			identifier.MinCount = wanted
		}
		if identifier.MaxCount != nil && identifier.MaxCount.IntValue() < count {
			identifier.MaxCount = &wanted
		}
	}
}

func (p *Profile) parallelFlags() parallelism.Flags {
	return p.Family().ParallelFlags().Parse(p.arguments())
}

// parallelismMismatch says how the engine's arguments disagree with a replica's accelerators, or is empty.
func (p *Profile) parallelismMismatch() string {
	flags, given := p.parallelFlags(), p.accelerators()
	switch {
	case given == flags.Devices():
		return ""
	case len(flags.Given()) > 0:
		return fmt.Sprintf("a replica gets %d, but with %s the engine uses %d; make the two agree",
			given, strings.Join(flags.Given(), " and "), flags.Devices())
	case p.Family().NeedsParallelFlags() && given > 1:
		return fmt.Sprintf("a replica gets %d, but the engine uses 1; add %s",
			given, p.Family().Parallelism.TensorArgument(given))
	}
	return ""
}

// accelerators is how many devices each replica gets.
func (p *Profile) accelerators() int {
	resources := p.Service.Spec.Resources
	if resources.Accelerators != nil {
		return int(*resources.Accelerators)
	}
	if limit, limited := resources.Limits[p.Resource()]; limited {
		return int(limit.Value())
	}
	return 1
}
