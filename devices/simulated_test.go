package devices_test

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/stub/engine"
	"github.com/assay-project/assay/stub/simulation"
)

func eachProfile(t *testing.T, test func(*testing.T, *devices.Profile)) {
	for _, p := range devices.All() {
		t.Run(p.Name, func(t *testing.T) { test(t, p) })
	}
}

// allocate gives each of two simulated devices to a pod, as the DaemonSet's plugin would, and returns what is seen of
// the pods.
func allocate(t *testing.T, p *devices.Profile, fault simulation.Fault) (seen []identity.Observation) {
	t.Helper()
	plugin, err := p.PluginDaemonSet(devices.PluginOptions{Image: "stub", Namespace: "lab", Devices: 2, Fault: fault})
	if err != nil {
		t.Fatal(err)
	}
	var config simulation.Config
	if err := json.Unmarshal([]byte(plugin.Spec.Template.Spec.Containers[0].Env[0].Value), &config); err != nil {
		t.Fatal(err)
	}
	node, err := simulation.NewNode(config)
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range node.IDs() {
		o := identity.Observation{Node: new(simulatedNode(p)), Pod: &corev1.Pod{}}
		o.Pod.Spec = corev1.PodSpec{NodeName: "lab", Containers: make([]corev1.Container, 1)}
		o.Pod.Spec.Containers[0].Resources.Limits = corev1.ResourceList{p.Resource(): resource.MustParse("1")}
		held := corev1.ResourceStatus{
			Name: p.Resource(), Resources: []corev1.ResourceHealth{{ResourceID: corev1.ResourceID(id)}},
		}
		o.Pod.Status.ContainerStatuses = []corev1.ContainerStatus{{AllocatedResourcesStatus: []corev1.ResourceStatus{held}}}
		env, _ := node.Environment([]string{id})
		if output := env[simulation.EnvToolOutput]; output != "" {
			found, err := p.Tool.Parse([]byte(simulation.Mark + "\n" + output))
			if err != nil {
				t.Fatal(err)
			}
			// The suite names devices by the pod's files, as npu-smi counts from 0 in each.
			p.Inspection.Name(found.Devices, []string{node.Allocation([]string{id}).Devices[0].File})
			o.Inventory = &found
		}
		seen = append(seen, o)
	}
	return seen
}

func distinct(p *devices.Profile, seen []identity.Observation) error {
	first, firstErr := p.Identify(seen[0])
	second, secondErr := p.Identify(seen[1])
	if err := errors.Join(firstErr, secondErr); err != nil {
		return err
	}
	return identity.Distinct(first, second)
}

func TestSimulatedDevicesMatchTheirOwnProfileOnlyAndAreDistinct(t *testing.T) {
	eachProfile(t, func(t *testing.T, p *devices.Profile) {
		seen := allocate(t, p, "")
		found := *seen[1].Inventory
		if !found.Simulated || len(found.Devices) != 1 || found.Devices[0].MemoryMiB != p.Simulation.Hardware.MemoryMiB {
			t.Errorf("inventory = %+v", found)
		}
		for _, other := range devices.All() {
			sameDevice := strings.TrimSuffix(other.Name, "-sglang") == strings.TrimSuffix(p.Name, "-sglang")
			if err := other.CheckInventory(found); (err == nil) != sameDevice {
				t.Errorf("checked against %s: %v", other.Name, err)
			}
		}
		wantError(t, distinct(p, seen))
		for _, o := range seen {
			o.Pod.Status = corev1.PodStatus{}
		}
		wantError(t, distinct(p, seen)) // by the tool alone
	})
}

func TestEachProfileCanReadCountersFromTheSimulatedTool(t *testing.T) {
	eachProfile(t, func(t *testing.T, p *devices.Profile) {
		output := allocate(t, p, "")[0].Inventory.Raw
		stub := func(context.Context, []string) ([]byte, error) { return []byte(output), nil }
		found, err := p.Simulated("stub").Tool.ReadCounters(t.Context(), stub)
		wantError(t, err)
		if !p.Tool.HasCounters() || !found.Simulated || len(found.Devices) != 1 || found.Devices[0].Warnings != nil {
			t.Errorf("got %+v", found)
		}
	})
}

func TestPluginFaultsAreCaught(t *testing.T) {
	eachProfile(t, func(t *testing.T, p *devices.Profile) {
		wantError(t, p.CheckInventory(*allocate(t, p, simulation.WrongDevice)[0].Inventory), "wrong device",
			p.Simulation.Hardware.WrongProduct)
		wantError(t, distinct(p, allocate(t, p, simulation.NoAllocation)), "no source names a device", "is no device ID")
		if p.Vendor == "intel" {
			return // Gaudi's plugin has no notation for a share
		}
		if err := distinct(p, allocate(t, p, simulation.SharedDevice)); !errors.Is(err, identity.ErrSameDevice) {
			t.Errorf("shared-device gives %v", err)
		}
	})
}

func TestSimulatedKeepsWhatIsUnderTestAndLeavesTheOriginalAlone(t *testing.T) {
	eachProfile(t, func(t *testing.T, p *devices.Profile) {
		p.KnownAnswer.Prompt = "What is $(HOME) in {{.Braces}}?"
		before, _ := json.Marshal([]any{p, p.Runtime, p.Service, p.HardwareProfile})
		s := p.Simulated("stub")
		if after, _ := json.Marshal([]any{p, p.Runtime, p.Service, p.HardwareProfile}); string(after) != string(before) {
			t.Error("the original changed")
		}
		container, placement := s.Runtime.Spec.Container, p.Runtime.Spec.Accelerator.DeepCopy()
		placement.NodeSelector[devices.LabelSimulated] = "true"
		if container.Image != "stub" || !slices.Equal(container.Args, p.Runtime.Spec.Container.Args) ||
			!reflect.DeepEqual(s.Runtime.Spec.Accelerator, *placement) {
			t.Errorf("runtime = %+v", s.Runtime.Spec)
		}
		env := map[string]string{}
		for _, variable := range container.Env {
			env[variable.Name] = variable.Value
		}
		config, err := engine.ParseConfig(container.Args, func(name string) string { return env[name] })
		if err != nil || !strings.HasPrefix(config.Answers[p.KnownAnswer.Prompt], "Paris") ||
			config.MaxModelLen < s.LongStream.Tokens {
			t.Errorf("the stub reads %+v, %v", config, err)
		}
		if text := env[engine.EnvAnswers]; strings.Contains(text, "{{") || strings.Contains(text, "$") {
			t.Errorf("%s would be expanded", text)
		}
	})
}

func TestTheSimulatedNodeRunsThePluginAndTheBackend(t *testing.T) {
	eachProfile(t, func(t *testing.T, p *devices.Profile) {
		node := p.SimulatedNode()
		plugin, _ := p.PluginDaemonSet(devices.PluginOptions{Devices: 1})
		for _, selector := range []labels.Set{plugin.Spec.Template.Spec.NodeSelector,
			p.Runtime.Spec.Accelerator.NodeSelector} {
			if len(selector) == 0 || !selector.AsSelector().Matches(labels.Set(node.Labels)) {
				t.Errorf("%v does not select %v", selector, node.Labels)
			}
		}
		pods := p.Simulated("stub").PluginPods[0]
		if selector, _ := labels.Parse(pods.Selector); !selector.Matches(labels.Set(plugin.Spec.Template.Labels)) {
			t.Errorf("%s does not find the plugin", pods.Selector)
		}
		if node.Taints[0].Key != p.Runtime.Spec.Accelerator.Tolerations[0].Key {
			t.Errorf("the runtime does not tolerate %v", node.Taints)
		}
		_, err := p.PluginDaemonSet(devices.PluginOptions{})
		wantError(t, err, "from 1 to 64")
	})
}

func TestAnAscendDeviceIsInUseOnlyWithAProcess(t *testing.T) {
	p, err := devices.Select("ascend", nil)
	if err != nil {
		t.Fatal(err)
	}
	const idle = "| 3  910B3 | OK | 90.1  40  0 / 0 |\n| 0 | 0000:41:00.0 | 0  0 / 0  3400 / 65536 |\n"
	inUse := p.Tool.InUse.Pattern.MatchString
	if inUse(idle+"| No running processes found in NPU 3 |\n") || !inUse(idle+"| 3   0 | 4242 | python | 51200 |\n") {
		t.Error("the pattern does not tell an idle device from a busy one")
	}
}

func TestASimulatedNodeNeedsNothingOfTheVendorAndKeepsNoPodOut(t *testing.T) {
	p := named(t, "amd")
	p.Runtime.Spec.Accelerator.RuntimeClassName, p.Simulation.Taint.Effect = "vendor", corev1.TaintEffectNoSchedule
	if class := p.Simulated("stub").Runtime.Spec.Accelerator.RuntimeClassName; class != "" {
		t.Errorf("the RuntimeClass is %q", class)
	}
	if taint := p.SimulatedNode().Taints[0]; taint.Key != p.Simulation.Taint.Key ||
		taint.Effect != corev1.TaintEffectPreferNoSchedule {
		t.Errorf("the taint is %s", taint.ToString())
	}
}
