package devices_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func TestDevicesAndParallelismAreSetTogether(t *testing.T) {
	const tp = "--tensor-parallel-size"
	for _, c := range []struct {
		args, resources string
		count           int
		want            []string
	}{
		{"", "accelerators: 1", 2, []string{tp + "=2"}},
		{"", "accelerators: 4", 1, nil},
		{"--tensor_parallel_size, '8', --seed=1", "accelerators: 8", 2, []string{"--seed=1", tp + "=2"}},
		{"-tp=2", "accelerators: null, limits: {nvidia.com/gpu: 2}", 1, nil},
		{"-pp, '2'", "accelerators: 1", 4, []string{"-pp", "2", tp + "=2"}},
		{"--data-parallel-size=2", "accelerators: 2", 2, []string{"--data-parallel-size=2"}},
	} {
		g := NewWithT(t)
		service := "spec: {runtime: {argsOverride: [" + c.args + "]}, resources: {" + c.resources + "}}"
		p, err := written(t, "profile.yaml", sibling, "service.yaml", service)
		wantError(t, err)
		before := p.Service.DeepCopy()

		spread, err := p.WithDevicesPerReplica(c.count)
		wantError(t, err)
		g.Expect(spread.Service.Spec.Runtime.ArgsOverride).To(Equal(c.want), service)
		g.Expect(*spread.Service.Spec.Resources.Accelerators).To(BeEquivalentTo(c.count))
		g.Expect(spread.Service.Spec.Resources.Limits).To(BeEmpty())
		g.Expect(spread.HardwareProfile.Spec.Identifiers[2].DefaultCount.IntValue()).To(Equal(c.count))
		wantWarning(t, spread, "")
		g.Expect(p.Service).To(Equal(before))
	}
}

func TestDevicesThatThePipelineDoesNotDivideAreRefused(t *testing.T) {
	p, err := written(t, "profile.yaml", sibling, "service.yaml", "spec: {runtime: {argsOverride: [-pp=2]}}")
	wantError(t, err)
	_, err = p.WithDevicesPerReplica(3)
	wantError(t, err, "-pp=2", "a multiple of 2, not 3")
}

func TestAnUnknownEngineIsGivenNoFlagOfVLLMs(t *testing.T) {
	g := NewWithT(t)
	p, err := written(t, "profile.yaml", sibling, "runtime.yaml",
		"spec: {family: llama.cpp, container: {args: [--port=8000, --metrics]}}")
	wantError(t, err)
	spread, err := p.WithDevicesPerReplica(2)
	wantError(t, err)
	g.Expect(spread.Service.Spec.Runtime.ArgsOverride).To(BeEmpty())
	wantWarning(t, spread, "uses all 2 devices by itself")

	usesAll := func(p *devices.Profile) bool {
		env := p.Simulated("stub").Runtime.Spec.Container.Env
		return slices.Contains(env, v1alpha1.EnvVar{Name: "STUB_ALL_DEVICES", Value: "true"})
	}
	g.Expect(usesAll(spread)).To(BeTrue())
	g.Expect(slices.ContainsFunc(devices.All(), usesAll)).To(BeFalse())
}
