package fake

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/test/bufconn"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/stub/engine"
	"github.com/assay-project/assay/stub/simulation"
)

// bufferSize is how many bytes a connection holds in each direction.
const bufferSize = 16 << 10

// program does what the stub's image would with the container's command. An engine calls ready once it listens.
func (c *container) program(ctx context.Context, ready func()) error {
	command := c.spec().Command
	switch {
	case len(command) == 0:
		return c.serve(ctx, ready)
	case slices.Contains(command, "pause"):
		<-ctx.Done()
	case slices.Contains(command, "download"):
		c.download(false)
	case slices.Contains(command, "list-cache"):
		c.locked(func() { c.logs[client.ObjectKeyFromObject(c.pod)] = c.weights[c.cache()] })
	default:
		return fmt.Errorf("the image has no command %q", command)
	}
	return nil
}

func (c *container) serve(ctx context.Context, ready func()) error {
	getenv := func(name string) string { return workload.EnvValue(c.spec().Env, name) }
	config, err := engine.ParseConfig(c.spec().Args, getenv)
	if err != nil {
		return err
	}
	c.download(config.Fault == engine.ColdCache)
	if !sleep(ctx, config.StartupDelay) {
		return nil
	}
	config.StartupDelay = 0
	files := c.files()
	switch config.Fault {
	case engine.IdleDevice:
		files = nil
	case engine.OneDevice:
		files = files[:min(1, len(files))]
	}
	onEach := func(change func(file string)) {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, file := range files {
			change(file)
		}
	}
	onEach(func(file string) { c.plugin.engines[file]++ })
	defer onEach(func(file string) { c.plugin.engines[file]-- })
	config.OnToken = func() { onEach(func(file string) { c.plugin.lastToken[file] = time.Now() }) }

	c.locked(func() { c.listener = bufconn.Listen(bufferSize) })
	ready()
	return engine.New(config).Serve(ctx, c.listener)
}

// download puts weights into the container's cache, unless they are there. With again, it replaces them.
func (c *container) download(again bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if again || c.weights[c.cache()] == "" {
		c.weights[c.cache()] = fmt.Sprintf("%s/weights\t%d\t%d\n", workload.CacheDir, 2<<20, time.Now().Unix())
	}
}

// cache names the volume that the container has its weights on. Only a claim outlasts the pod.
func (c *container) cache() string {
	_, volume := workload.MountAt(&c.pod.Spec, c.spec(), workload.CacheDir)
	if volume == nil || volume.PersistentVolumeClaim == nil {
		return string(c.pod.UID)
	}
	return volume.PersistentVolumeClaim.ClaimName
}

// files are the container's device files.
func (c *container) files() (files []string) {
	for _, device := range c.plugin.Allocation(c.devices).Devices {
		files = append(files, device.File)
	}
	return files
}

// Exec lists a running pod's device files, or runs the vendor's tool there.
func (c *Cluster) Exec(pod *corev1.Pod, command []string) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	in := c.containers[client.ObjectKeyFromObject(pod)]
	listed := in.devices
	switch {
	case !in.started:
		return nil, fmt.Errorf("the pod %s does not run", pod.Name)
	case slices.Contains(command, "list-dev"):
		return []byte(strings.Join(in.files(), "\n")), nil
	case !slices.Contains(simulation.Tools(), command[0]) && !slices.Contains(command, "tool"):
		return nil, fmt.Errorf("the image has no command %q", command)
	case c.ToolListsAll:
		listed = c.plugin.IDs()
	case len(in.files()) == 0:
		return nil, fmt.Errorf("the pod %s has no simulated device", pod.Name)
	}
	output, err := c.plugin.Allocation(listed).Output(c.plugin.activity)
	return []byte(simulation.Mark + "\n" + output), err
}

// Dial connects to the engine in a pod, whatever the port. As with a port-forward, a refusal is not tried again.
func (c *Cluster) Dial(ctx context.Context, pod *corev1.Pod, _ int) (net.Conn, error) {
	var listener *bufconn.Listener
	c.locked(func() { listener = c.containers[client.ObjectKeyFromObject(pod)].listener })
	if listener != nil {
		if conn, err := listener.DialContext(ctx); err == nil {
			return conn, nil
		}
	}
	return nil, kube.Final(fmt.Errorf("nothing listens in the pod %s", pod.Name))
}
