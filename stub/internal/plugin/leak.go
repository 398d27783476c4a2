package plugin

import (
	"context"
	"log/slog"
	"time"

	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/assay-project/assay/internal/deviceplugin"
	"github.com/assay-project/assay/stub/internal/device"
)

const (
	leakInterval     = 50 * time.Millisecond // kubelet allows 100 calls a second
	backendContainer = "serving"
)

// leak loses each device that a backend has held and let go. Kubelet tells a plugin nothing of a release, so this
// polls the PodResources API.
func (p *Plugin) leak(ctx context.Context, socket string) {
	connection, err := deviceplugin.Dial(socket)
	if err != nil {
		slog.Error("cannot leak devices", "error", err)
		return
	}
	defer connection.Close()
	client := podresources.NewPodResourcesListerClient(connection)
	held, failing := map[string]bool{}, false
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(leakInterval):
		}
		list, err := client.List(ctx, &podresources.ListPodResourcesRequest{})
		if err != nil && !failing {
			slog.Warn("cannot see which pods hold devices", "error", err)
		}
		if failing = err != nil; failing {
			continue
		}
		now := p.heldByBackends(list)
		for id := range held {
			if !now[id] {
				slog.Info("fault leaked-device: the device is lost after a backend's use", "id", id)
				p.lose(id)
			}
		}
		held = now
	}
}

// heldByBackends goes by names, since the API shows no labels. The suite's own pods are no backends.
func (p *Plugin) heldByBackends(list *podresources.ListPodResourcesResponse) map[string]bool {
	held := map[string]bool{}
	for _, pod := range list.PodResources {
		for _, container := range pod.Containers {
			if device.IsPlainPod(pod.Name) || container.Name != backendContainer {
				continue
			}
			for _, devices := range container.Devices {
				for _, id := range devices.DeviceIds {
					if devices.ResourceName == p.config.Resource {
						held[id] = true
					}
				}
			}
		}
	}
	return held
}
