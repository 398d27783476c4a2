// Package deviceplugin connects a device plugin to kubelet.
package deviceplugin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	pluginapi "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
)

const (
	kubeletSocket   = "kubelet.sock"
	checkInterval   = 250 * time.Millisecond
	registerTimeout = 10 * time.Second
)

type plugin struct {
	resource string
	server   pluginapi.DevicePluginServer
}

// Name tells the files of Assay's plugin for a resource from those of any other.
func Name(resource string) string { return "assay-" + strings.ReplaceAll(resource, "/", "_") }

// Serve offers a resource to the kubelet whose plugins are in dir, until ctx ends. It waits for a kubelet that is not
// there yet, and registers again whenever kubelet restarts. It fails only if it cannot listen.
func Serve(ctx context.Context, dir, resource string, server pluginapi.DevicePluginServer) error {
	for ctx.Err() == nil {
		if err := (plugin{resource, server}).serveOneKubelet(ctx, dir); err != nil {
			return err
		}
	}
	return nil
}

// serveOneKubelet returns nil when ctx ends or kubelet restarts, which removes or replaces the sockets in dir.
func (p plugin) serveOneKubelet(ctx context.Context, dir string) error {
	own := filepath.Join(dir, Name(p.resource)+".sock")
	if err := os.Remove(own); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	listener, err := net.Listen("unix", own)
	if err != nil {
		return fmt.Errorf("%w; mount kubelet's folder of device plugins, and run as root", err)
	}
	defer listener.Close()
	server := grpc.NewServer()
	pluginapi.RegisterDevicePluginServer(server, p.server)
	go func() { _ = server.Serve(listener) }() // ends with Stop
	defer server.Stop()

	kubelet := filepath.Join(dir, kubeletSocket)
	var registeredWith time.Time // when the socket of the kubelet that knows us was made
	var lastFailure string
	for {
		if created(own).IsZero() {
			return nil
		}
		if now := created(kubelet); !registeredWith.IsZero() && !now.Equal(registeredWith) {
			return nil
		} else if registeredWith.IsZero() {
			if err := p.register(ctx, kubelet, filepath.Base(own)); err == nil {
				registeredWith = now
				slog.Info("registered with kubelet", "resource", p.resource)
			} else if err.Error() != lastFailure {
				lastFailure = err.Error()
				slog.Warn("cannot register with kubelet yet", "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(checkInterval):
		}
	}
}

// created returns when a socket was made, or zero if it is gone.
func created(socket string) time.Time {
	info, err := os.Stat(socket)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (p plugin) register(ctx context.Context, kubelet, endpoint string) error {
	connection, err := Dial(kubelet)
	if err != nil {
		return err
	}
	defer connection.Close()
	ctx, cancel := context.WithTimeout(ctx, registerTimeout)
	defer cancel()
	_, err = pluginapi.NewRegistrationClient(connection).Register(ctx, &pluginapi.RegisterRequest{
		Version: pluginapi.Version, Endpoint: endpoint, ResourceName: p.resource,
	})
	return err
}

// Dial connects to a socket of kubelet or of a plugin.
func Dial(socket string) (*grpc.ClientConn, error) {
	return grpc.NewClient("unix:"+socket, grpc.WithTransportCredentials(insecure.NewCredentials()))
}
