package plugin

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	pluginapi "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/assay-project/assay/internal/deviceplugin"
	"github.com/assay-project/assay/stub/simulation"
)

const resource = "example.com/chip"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// kubelet is the side of kubelet's gRPC APIs that a plugin calls.
type kubelet struct {
	pluginapi.UnimplementedRegistrationServer
	podresources.UnimplementedPodResourcesListerServer
	ctx        context.Context
	dirs       Dirs
	registered chan *pluginapi.RegisterRequest
	pods       chan []*podresources.PodResources // each answers one List
}

func (k *kubelet) Register(_ context.Context, request *pluginapi.RegisterRequest) (*pluginapi.Empty, error) {
	k.registered <- request
	return &pluginapi.Empty{}, nil
}

func (k *kubelet) List(
	ctx context.Context, _ *podresources.ListPodResourcesRequest,
) (*podresources.ListPodResourcesResponse, error) {
	select {
	case pods := <-k.pods:
		return &podresources.ListPodResourcesResponse{PodResources: pods}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// startPlugin runs a plugin of two devices, before its kubelet is up.
func startPlugin(t *testing.T, fault simulation.Fault) *kubelet {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	root := must(os.MkdirTemp("", "plugin")) // t.TempDir is too long for a socket's path
	k := &kubelet{
		ctx: ctx, dirs: Dirs{Plugins: must(os.MkdirTemp(root, "")), PodResources: must(os.MkdirTemp(root, ""))},
		registered: make(chan *pluginapi.RegisterRequest, 8), pods: make(chan []*podresources.PodResources, 8),
	}
	p := must(New(simulation.Config{Resource: resource, Count: 2, Fault: fault, Hardware: simulation.Hardware{
		Product: "Chip", ID: "chip-{{.Index}}", VisibleEnv: "CHIPS", VisibleID: "{{.Index}}",
		ToolOutput: simulation.ToolOutput{Head: "chips:", Device: "{{.ID}} {{.Product}}"},
	}}))
	stopped := make(chan error)
	go func() { stopped <- p.Run(ctx, k.dirs) }()
	t.Cleanup(func() {
		cancel()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
		_ = os.RemoveAll(root)
	})
	return k
}

// start brings the sockets up, and connects to the plugin that registers.
func (k *kubelet) start(t *testing.T) (plugin pluginapi.DevicePluginClient, stop func()) {
	server := grpc.NewServer()
	pluginapi.RegisterRegistrationServer(server, k)
	podresources.RegisterPodResourcesListerServer(server, k)
	for _, dir := range []string{k.dirs.PodResources, k.dirs.Plugins} {
		listener := must(net.Listen("unix", filepath.Join(dir, kubeletSocket)))
		go func() { _ = server.Serve(listener) }()
	}
	t.Cleanup(server.Stop)
	select {
	case request := <-k.registered:
		if request.ResourceName != resource || request.Version != "v1beta1" {
			t.Errorf("registered as %v", request)
		}
		connection := must(deviceplugin.Dial(filepath.Join(k.dirs.Plugins, request.Endpoint)))
		t.Cleanup(func() { _ = connection.Close() })
		return pluginapi.NewDevicePluginClient(connection), server.Stop
	case <-k.ctx.Done():
		t.Fatal("the plugin did not register")
		return nil, nil
	}
}

func wantHealth(t *testing.T, stream pluginapi.DevicePlugin_ListAndWatchClient, first, second string) {
	t.Helper()
	got := map[string]string{}
	for _, device := range must(stream.Recv()).Devices {
		got[device.ID] = device.Health
	}
	if want := map[string]string{"chip-0": first, "chip-1": second}; !reflect.DeepEqual(got, want) {
		t.Errorf("advertised %v, want %v", got, want)
	}
}

func TestAllocateGivesAContainerItsDevicesAndNoOthers(t *testing.T) {
	k := startPlugin(t, "")
	plugin, _ := k.start(t)
	ask := func(id string) (*pluginapi.AllocateResponse, error) {
		return plugin.Allocate(k.ctx, &pluginapi.AllocateRequest{
			ContainerRequests: []*pluginapi.ContainerAllocateRequest{{DevicesIds: []string{id}}},
		})
	}
	want := map[string]string{"CHIPS": "1", simulation.EnvToolOutput: "chips:\nchip-1 Chip\n"}
	given := must(ask("chip-1")).ContainerResponses[0]
	if allocation := given.Envs[simulation.EnvDevices]; strings.Count(allocation, `"ID":"chip-`) != 1 {
		t.Errorf("got the allocation %s, want one device", allocation)
	}
	delete(given.Envs, simulation.EnvDevices)
	if !reflect.DeepEqual(given.Envs, want) {
		t.Errorf("got %q, want %q", given.Envs, want)
	}
	if len(given.Mounts) != 1 || given.Mounts[0].ContainerPath != "/dev/simulated1" {
		t.Errorf("got the mounts %v, want only the device's own file", given.Mounts)
	}
	if _, err := ask("chip-2"); err == nil {
		t.Error("a device that was never advertised was allocated")
	}
}

func TestThePluginRegistersAgainAfterKubeletRestarts(t *testing.T) {
	k := startPlugin(t, "")
	for range 3 {
		plugin, stop := k.start(t)
		wantHealth(t, must(plugin.ListAndWatch(k.ctx, &pluginapi.Empty{}, grpc.WaitForReady(true))), pluginapi.Healthy,
			pluginapi.Healthy)
		stop()
		for _, socket := range must(filepath.Glob(filepath.Join(k.dirs.Plugins, "*"))) { // as kubelet does when it starts
			_ = os.Remove(socket)
		}
	}
}

func TestOnlyABackendsDeviceLeaksAndOnlyOnceItIsLetGo(t *testing.T) {
	k := startPlugin(t, simulation.LeakedDevice)
	plugin, _ := k.start(t)
	stream := must(plugin.ListAndWatch(k.ctx, &pluginapi.Empty{}))
	wantHealth(t, stream, pluginapi.Healthy, pluginapi.Healthy)
	holding := func(name, id string) *podresources.PodResources {
		return &podresources.PodResources{Name: name, Containers: []*podresources.ContainerResources{{
			Name: "serving", Devices: []*podresources.ContainerDevices{{ResourceName: resource, DeviceIds: []string{id}}},
		}}}
	}
	k.pods <- []*podresources.PodResources{holding("engine", "chip-0")}
	k.pods <- nil
	k.pods <- []*podresources.PodResources{holding("qwen-5d8f-a", "chip-0"), holding("qwen-5d8f-b", "chip-1")}
	k.pods <- []*podresources.PodResources{holding("qwen-5d8f-a", "chip-0")}
	wantHealth(t, stream, pluginapi.Healthy, pluginapi.Unhealthy)
}
