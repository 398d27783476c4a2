package node

import (
	"context"
	"log"
	"maps"
	"os"
	"slices"

	pluginapi "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"

	"github.com/assay-project/assay/internal/deviceplugin"
)

// plugin is Assay's device plugin for real devices. It only names them: containerd puts them into containers.
type plugin struct {
	pluginapi.UnimplementedDevicePluginServer
	devices Devices
}

// offer starts the plugin, which runs for as long as the lab.
func offer(devices Devices) error {
	if err := os.MkdirAll(pluginapi.DevicePluginPath, 0o750); err != nil {
		return err
	}
	go func() {
		log.Fatal(deviceplugin.Serve(context.Background(), pluginapi.DevicePluginPath, devices.Resource,
			plugin{devices: devices}))
	}()
	return nil
}

func (plugin) GetDevicePluginOptions(context.Context, *pluginapi.Empty) (*pluginapi.DevicePluginOptions, error) {
	return &pluginapi.DevicePluginOptions{}, nil
}

// ListAndWatch calls every device healthy. The checks ask the vendor's tool about that.
func (p plugin) ListAndWatch(_ *pluginapi.Empty, stream pluginapi.DevicePlugin_ListAndWatchServer) error {
	var list pluginapi.ListAndWatchResponse
	for _, id := range slices.Sorted(maps.Keys(p.devices.CDINames)) {
		list.Devices = append(list.Devices, &pluginapi.Device{ID: id, Health: pluginapi.Healthy})
	}
	if err := stream.Send(&list); err != nil {
		return err
	}
	<-stream.Context().Done()
	return nil
}

func (p plugin) Allocate(_ context.Context, request *pluginapi.AllocateRequest) (*pluginapi.AllocateResponse, error) {
	var response pluginapi.AllocateResponse
	for _, container := range request.ContainerRequests {
		var given pluginapi.ContainerAllocateResponse
		for _, id := range container.DevicesIds {
			given.CdiDevices = append(given.CdiDevices, &pluginapi.CDIDevice{Name: p.devices.CDINames[id]})
		}
		response.ContainerResponses = append(response.ContainerResponses, &given)
	}
	return &response, nil
}
