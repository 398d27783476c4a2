package harness

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/reports"
)

// Meter runs the vendor's tool in one place: a pod, or the endpoint's host. It keeps all that the tool prints.
type Meter struct {
	// Files are the pod's device files. FilesErr says why they could not be listed.
	Files    []string
	FilesErr error

	t *T
	// pod is nil on the endpoint's host.
	pod *corev1.Pod
	run inventory.Runner
	// allocated returns the pod's devices as Kubernetes names them. It is nil unless pods have no device cgroup.
	allocated func() ([]identity.Device, error)
}

// View is what the vendor's tool showed at one time.
type View struct {
	inventory.Inventory
	// Named is true if the devices have the same IDs in every pod. Otherwise they are numbered within this one.
	Named bool
	// Narrowed is true if the tool listed more devices than the pod has files for, and only the allocated ones were kept.
	// The view then says nothing about which devices the pod can reach.
	Narrowed bool

	time      time.Time
	node, pod string
}

// MeterIn returns the Meter of a running pod.
func (t *T) MeterIn(ctx context.Context, pod *corev1.Pod) Meter {
	meter := Meter{t: t, pod: pod}
	meter.run = func(ctx context.Context, command []string) ([]byte, error) { return t.Exec(ctx, pod, command) }
	inspection := t.Profile.Inspection.WithDefaults()
	meter.FilesErr = meter.retry(ctx, settleLimit, func() error {
		listing, err := meter.run(ctx, inspection.ListFiles)
		meter.Files = inspection.Files(listing)
		return err
	})
	if t.NoDeviceCgroup {
		meter.allocated = sync.OnceValues(func() ([]identity.Device, error) { return t.allocatedTo(ctx, pod) })
	}
	return meter
}

// MeterOnHost needs the endpoint to be on this host: otherwise the devices here would vouch for another machine.
func (t *T) MeterOnHost() (Meter, error) {
	endpoint, err := url.Parse(t.Endpoint.BaseURL)
	if err != nil || !isThisHost(endpoint.Hostname()) {
		return Meter{}, Unobserved(fmt.Errorf("%s is not an address of this host, so its device cannot be seen; "+
			"run Assay on the server, with an endpoint at localhost", t.Endpoint.BaseURL))
	}
	run := func(ctx context.Context, command []string) ([]byte, error) {
		ctx, cancel := context.WithTimeout(ctx, t.Profile.Limits.Request.Duration)
		defer cancel()
		return inventory.OnHost(ctx, command)
	}
	return Meter{t: t, run: run}, nil
}

func isThisHost(host string) bool {
	ip := net.ParseIP(host)
	own, _ := net.InterfaceAddrs() // without them, only loopback counts
	if strings.EqualFold(host, "localhost") || ip.IsLoopback() {
		return true
	}
	return slices.ContainsFunc(own, func(address net.Addr) bool {
		network, ok := address.(*net.IPNet)
		return ok && network.IP.Equal(ip)
	})
}

// A tool that fails is run again after retryPause, for retryLimit or half of the time of a request, whichever is less.
const (
	retryPause = 500 * time.Millisecond
	retryLimit = 30 * time.Second
)

// retry calls try until it succeeds or period has passed, and at least twice. It gives up at once where no later call
// can succeed. It returns the last error.
func (m Meter) retry(ctx context.Context, period time.Duration, try func() error) error {
	began := time.Now()
	for tries := 1; ; tries++ {
		err := try()
		if err == nil || errors.Is(err, exec.ErrNotFound) || m.pod != nil && m.t.Cluster.HasLeft(ctx, m.pod) {
			return err
		}
		if tries > 1 && time.Since(began) >= period {
			return fmt.Errorf("after %d tries in %s: %w", tries, time.Since(began).Round(time.Second), err)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(retryPause):
		}
	}
}

// retried is retry for one of the meter's own ways to read.
func (m Meter) retried(ctx context.Context, read func(context.Context) (View, error)) (view View, err error) {
	err = m.retry(ctx, min(retryLimit, m.t.Profile.Limits.Request.Duration/2), func() (err error) {
		view, err = read(ctx)
		return err
	})
	return view, err
}

// List runs the profile's command that lists the devices, and runs it again for a while if it fails.
func (m Meter) List(ctx context.Context) (View, error) { return m.retried(ctx, m.ListOnce) }

// ListOnce is List for a place in which the tool is expected to fail.
func (m Meter) ListOnce(ctx context.Context) (View, error) {
	output, err := m.run(ctx, m.t.Profile.Tool.Command)
	m.t.Keep(output, "inventory", m.evidenceName()+".txt")
	if err != nil {
		return View{}, err
	}
	seen, err := m.t.Profile.Tool.Parse(output)
	return m.viewOf(seen), err
}

// loggedOutput is a line in evidence/counters.
type loggedOutput struct {
	Time   time.Time `json:"time"`
	Output string    `json:"output"`
}

// Read lists the devices with their counters, and tries again for a while if that fails.
func (m Meter) Read(ctx context.Context) (View, error) { return m.retried(ctx, m.readOnce) }

func (m Meter) readOnce(ctx context.Context) (View, error) {
	seen, err := m.t.Profile.Tool.ReadCounters(ctx, m.run)
	view := m.viewOf(seen)
	m.t.KeepJSONLine(loggedOutput{view.time, seen.Raw}, "counters", m.evidenceName()+".jsonl")
	if err == nil && len(view.Devices) == 0 {
		return view, errors.New("the vendor's tool shows no device")
	}
	return view, err
}

func (m Meter) viewOf(seen inventory.Inventory) View {
	m.t.Facts.SawToolOutput(seen)
	if m.pod == nil {
		return View{Inventory: seen, Named: true, time: time.Now()}
	}
	view := View{Inventory: seen, time: time.Now(), node: m.pod.Spec.NodeName, pod: m.pod.Name}
	view.Devices, view.Narrowed = m.narrow(seen.Devices)
	view.Named = m.t.Profile.Inspection.Name(view.Devices, m.Files)
	return view
}

func (m Meter) evidenceName() string {
	if m.pod == nil {
		return string(m.t.id) + "-host"
	}
	return string(m.t.id) + "-" + m.pod.Name
}

// Names are the devices' names in a report. A number that holds only within one pod says which pod that is.
func (v View) Names() []string {
	var names []string
	for _, device := range v.Devices {
		if v.Named {
			names = append(names, device.ID)
		} else {
			names = append(names, device.ID+" in "+v.pod)
		}
	}
	return names
}

// Readings has one entry for each device. engine is empty if none holds the devices.
func (v View) Readings(moment reports.Moment, engine string) []reports.DeviceReading {
	var readings []reports.DeviceReading
	for i, name := range v.Names() {
		device := v.Devices[i]
		readings = append(readings, reports.DeviceReading{
			Time: v.time, Moment: moment, Engine: engine, Node: v.node, Device: name,
			MemoryUsedMiB: device.MemoryUsedMiB, LoadPercent: device.LoadPercent, Health: device.Health,
		})
	}
	return readings
}
