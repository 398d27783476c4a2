package identity_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/devices/inventory"
)

const (
	gpuA = "GPU-aaaaaaaa-0000-0000-0000-000000000000"
	gpuB = "GPU-bbbbbbbb-0000-0000-0000-000000000000"
)

// pod builds what is seen of a pod that asks for one device of a built-in profile.
type pod struct {
	profile *devices.Profile
	identity.Observation
}

func of(device string, ids ...string) pod {
	profile, err := devices.Select(device, nil)
	if err != nil {
		panic(err)
	}
	p := pod{profile, identity.Observation{Pod: &corev1.Pod{}, Node: &corev1.Node{}}}
	limits := corev1.ResourceList{profile.Resource(): resource.MustParse("1")}
	p.Pod.Spec = corev1.PodSpec{
		NodeName: "n1", Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Limits: limits}}},
	}
	held := []corev1.ResourceStatus{
		{Name: "example.com/nic", Resources: []corev1.ResourceHealth{{ResourceID: "nic"}}}, {Name: profile.Resource()},
	}
	for _, id := range ids {
		held[1].Resources = append(held[1].Resources, corev1.ResourceHealth{ResourceID: corev1.ResourceID(id)})
	}
	p.Pod.Status.ContainerStatuses = []corev1.ContainerStatus{{AllocatedResourcesStatus: held}}
	return p
}

func (p pod) with(change func(*pod)) pod { change(&p); return p }

func (p pod) annotated(key, value string) pod {
	return p.with(func(p *pod) { p.Pod.Annotations = map[string]string{key: value} })
}

func (p pod) seeing(seen ...inventory.Device) pod {
	return p.with(func(p *pod) { p.Inventory = &inventory.Inventory{Devices: seen} })
}

func (p pod) claiming(share *types.UID, attributes ...string) pod {
	p.Pod.Status.ResourceClaimStatuses = []corev1.PodResourceClaimStatus{{ResourceClaimName: new("mine")}}
	for _, name := range []string{"other", "mine"} {
		claim := resourcev1.ResourceClaim{Status: resourcev1.ResourceClaimStatus{Allocation: &resourcev1.AllocationResult{}}}
		claim.Name = name
		claim.Status.Allocation.Devices.Results = []resourcev1.DeviceRequestAllocationResult{
			{Driver: "nic.example.com"}, {Driver: "gpu.nvidia.com", Pool: "n1", Device: "gpu-" + name, ShareID: share},
		}
		p.Claims = append(p.Claims, claim)
	}
	device := resourcev1.Device{Name: "gpu-mine", Attributes: map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{}}
	for pair := range slices.Chunk(attributes, 2) {
		device.Attributes[resourcev1.QualifiedName(pair[0])] = resourcev1.DeviceAttribute{StringValue: &pair[1]}
	}
	p.Slices = []resourcev1.ResourceSlice{{Spec: resourcev1.ResourceSliceSpec{
		Driver: "gpu.nvidia.com", Pool: resourcev1.ResourcePool{Name: "n1"}, Devices: []resourcev1.Device{device},
	}}}
	return p
}

func TestIdentify(t *testing.T) {
	a := strings.ToLower(gpuA)
	for name, test := range map[string]struct {
		pod  pod
		want string // source, physical device and sharing of each device
	}{
		"whole GPU":  {of("nvidia", gpuA), "pod-status " + a},
		"time slice": {of("nvidia", gpuA+"::3"), "pod-status " + a + " time-slicing"},
		"HAMi slot":  {of("nvidia", gpuA+"-3"), "pod-status " + a + " hami"},
		"HAMi overrides kubelet": {
			of("nvidia", gpuB+"-3").annotated("hami.io/vgpu-devices-allocated", gpuA+",NVIDIA,3000,30:;"), "hami " + a + " hami",
		},
		"MIG, parent unknown": {of("nvidia", "MIG-1"), "pod-status mig"},
		"MIG, parent by tool": {of("nvidia", "MIG-1").seeing(inventory.Device{ID: gpuA}), "pod-status " + a + " mig"},
		"MIG of old drivers":  {of("nvidia", "MIG-"+gpuA+"/1/0"), "pod-status " + a + " mig"},
		"MIG by the tool alone": {
			of("nvidia").seeing(inventory.Device{ID: gpuA, Partitioned: true}), "tool " + a + " partition",
		},
		"sharing on the node": {of("nvidia", gpuA).with(func(p *pod) {
			p.Node.Labels = map[string]string{"nvidia.com/gpu.sharing-strategy": "mps"}
		}), "pod-status " + a + " mps"},
		"vGPU": {of("nvidia", gpuA).with(func(p *pod) {
			p.Node.Labels = map[string]string{"nvidia.com/vgpu.present": "true"}
		}), "pod-status " + a + " vgpu"},
		"HAMi on the node": {of("ascend", "Ascend910-1").with(func(p *pod) {
			p.Node.Annotations = map[string]string{"hami.io/node-register-Ascend910B3": "[]"}
		}), "pod-status 1 hami"},
		"DRA":              {of("nvidia").claiming(nil, "uuid", gpuA), "dra " + a},
		"DRA with no UUID": {of("nvidia").claiming(nil), "dra"},
		"DRA MIG":          {of("nvidia").claiming(nil, "uuid", "MIG-1", "parentUUID", gpuA), "dra " + a + " mig"},
		"DRA share":        {of("nvidia").claiming(new(types.UID("s")), "uuid", gpuA), "dra " + a + " dra-share"},
		"Ascend annotation": {
			of("ascend", "Ascend910-0").annotated("huawei.com/AscendReal", "Ascend910-4,Ascend910-3"),
			"annotation 4 annotation 3",
		},
		"Volcano's choice": {
			of("ascend", "Ascend910-0").annotated("huawei.com/Ascend910", "Ascend910-5").seeing(inventory.Device{ID: "5"}),
			"tool 5",
		},
		"Ascend share":  {of("ascend", "Ascend910-2-7"), "pod-status 2 ascend-sharing"},
		"vNPU":          {of("ascend", "Ascend910-10c.3cpu.32g-100-6"), "pod-status 6 vnpu"},
		"AMD partition": {of("amd", "amdgpu_xcp_9"), "pod-status partition"},
		"GKE's name":    {of("nvidia", "nvidia0").seeing(inventory.Device{ID: gpuA}), "tool " + a},
		"GKE's time slice": {
			of("nvidia", "nvidia0/vgpu1").seeing(inventory.Device{ID: gpuA}), "pod-status " + a + " time-slicing",
		},
		"an unknown ID form": {of("amd", "slot-1"), "pod-status"},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := test.pod.profile.Identify(test.pod.Observation)
			var got []string
			for _, device := range found {
				got = append(got, strings.Fields(string(device.Source)+" "+device.Physical+" "+device.Sharing)...)
			}
			if err != nil || strings.Join(got, " ") != test.want || found[0].Node != "n1" {
				t.Errorf("got %+v, %v; want %s", found, err, test.want)
			}
		})
	}
}

func TestWhatNamesNoDevice(t *testing.T) {
	unnamed := []pod{
		of("nvidia"),
		of("ascend", "Ascend910-0").with(func(p *pod) { p.Pod.Spec.SchedulerName = "volcano" }),
		of("nvidia").seeing(inventory.Device{ID: gpuA}).with(func(p *pod) { p.Pod.Spec.Containers = nil }),
		of("nvidia", gpuA).with(func(p *pod) { p.Pod.Spec.NodeName = "" }),
		of("nvidia", gpuA).with(func(p *pod) { p.Pod.Spec.Containers = slices.Repeat(p.Pod.Spec.Containers, 2) }),
	}
	for _, id := range []string{"void", "all", "None", "", "/var/run/nvidia-container-devices"} {
		unnamed = append(unnamed, of("nvidia", id), of("ascend").annotated("huawei.com/AscendReal", id))
	}
	for i, p := range unnamed {
		if found, err := p.profile.Identify(p.Observation); !errors.Is(err, identity.ErrUnidentified) {
			t.Errorf("pod %d: got %v, %v", i, found, err)
		}
	}
	p := of("nvidia", gpuA).seeing(inventory.Device{ID: gpuA}, inventory.Device{ID: gpuB})
	if found, err := p.profile.Identify(p.Observation); err == nil || errors.Is(err, identity.ErrUnidentified) ||
		!strings.Contains(err.Error(), "sees devices that it was not given") {
		t.Errorf("a pod that sees every GPU: got %v, %v", found, err)
	}
}

func TestDistinct(t *testing.T) {
	elsewhere := func(p *pod) { p.Pod.Spec.NodeName = "n2" }
	booted := func(id string) func(*pod) { return func(p *pod) { p.Node.Status.NodeInfo.BootID = id } }
	simulated := func(p *pod) { p.Inventory = &inventory.Inventory{Simulated: true} }
	here, there := of("nvidia", gpuA).with(booted("b1")), of("nvidia", gpuA).with(booted("b1")).with(elsewhere)
	for name, test := range map[string]struct {
		first, second pod
		want          error
	}{
		"two GPUs":                        {of("nvidia", gpuA), of("nvidia", gpuB), nil},
		"one ID on two nodes":             {of("ascend", "Ascend910-0"), of("ascend", "Ascend910-0").with(elsewhere), nil},
		"one GPU, two nodes of one host":  {here, there, identity.ErrSameDevice},
		"two GPUs, two nodes of one host": {here, of("nvidia", gpuB).with(booted("b1")).with(elsewhere), nil},
		"simulated nodes of one host":     {here.with(simulated), there.with(simulated), nil},
		"one ID on two hosts": {
			of("ascend", "Ascend910-0").with(booted("b1")), of("ascend", "Ascend910-0").with(booted("b2")).with(elsewhere), nil,
		},
		"one ID":            {of("amd", "slot-1"), of("amd", "slot-1"), identity.ErrSameDevice},
		"slices of one GPU": {of("nvidia", gpuA+"::0"), of("nvidia", gpuA+"::1"), identity.ErrSameDevice},
		"one chip, two sources": {
			of("ascend", "Ascend910-3"), of("ascend").seeing(inventory.Device{ID: "3"}), identity.ErrSameDevice,
		},
		"slices of two GPUs": {of("nvidia", gpuA+"::0"), of("nvidia", gpuB+"::0"), identity.ErrShared},
		"MIG":                {of("nvidia", "MIG-1"), of("nvidia", "MIG-2"), identity.ErrShared},
		"unknown forms":      {of("amd", "slot-1"), of("amd", "slot-2"), identity.ErrUnidentified},
		"two sources": {
			of("ascend", "Ascend910-3"), of("ascend").seeing(inventory.Device{ID: "0"}), identity.ErrUnidentified,
		},
		"a replica with none": {of("nvidia", gpuA), of("nvidia"), identity.ErrUnidentified},
	} {
		t.Run(name, func(t *testing.T) {
			first, _ := test.first.profile.Identify(test.first.Observation)
			second, _ := test.second.profile.Identify(test.second.Observation)
			if err := identity.Distinct(first, second); !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
		})
	}
}
