package lab

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
)

// stopLimit is how long a node may take to empty its disk. What it leaves, the next lab removes.
const stopLimit = 30 * time.Second

// process is the lab's first process, seen from outside.
type process struct {
	cmd *exec.Cmd
	// lifeline is its standard input: when that closes, for whatever reason, the lab ends.
	lifeline io.WriteCloser
	status   io.Reader
	log      *os.File
	// apiServer and registry are addresses on the caller's loopback.
	apiServer, registry string
	// disk is nil if the node keeps everything in memory.
	disk *disk
}

// disk is a folder in Assay's cache that holds one lab's images and volumes.
type disk struct {
	dir string
	// lock is the open folder. It is locked for as long as this process or the node has it open.
	lock *os.File
	// abandoned are the disks that killed labs left behind.
	abandoned []string
}

// startProcess starts the node and returns at once. The node keeps log open for as long as it lives.
// closedDevices are files under /dev that its pods need, and that not every user may open.
func startProcess(
	program string, spec node.Spec, disk *disk, closedDevices []string, log *os.File,
) (p *process, err error) {
	p = &process{cmd: exec.Command(program), log: log, disk: disk}
	for _, address := range []*string{&p.apiServer, &p.registry} {
		listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		socket, err := listener.File()
		if err != nil {
			return nil, err
		}
		defer socket.Close()
		*address = listener.Addr().String()
		p.cmd.ExtraFiles = append(p.cmd.ExtraFiles, socket)
	}
	if disk != nil {
		spec.Disk, spec.AbandonedDisks = disk.dir, disk.abandoned
		p.cmd.ExtraFiles = append(p.cmd.ExtraFiles, disk.lock)
	}
	p.cmd.Stderr = log
	if p.lifeline, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.status, err = p.cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := startInNamespaces(p.cmd, closedDevices); err != nil {
		return nil, err
	}
	if err := json.NewEncoder(p.lifeline).Encode(spec); err != nil {
		p.stop()
		return nil, p.explain(err)
	}
	return p, nil
}

// kubeconfig waits for the API server, and returns an administrator's kubeconfig for it.
func (p *process) kubeconfig(ctx context.Context) ([]byte, error) {
	defer context.AfterFunc(ctx, p.terminate)()
	var status node.Status
	if err := json.NewDecoder(p.status).Decode(&status); err != nil {
		return nil, errors.Join(context.Cause(ctx), fmt.Errorf("the node ended before its API server was ready: %w", err))
	}
	if status.Error != "" {
		return nil, errors.New(status.Error)
	}
	config, err := clientcmd.Load(status.Kubeconfig)
	if err != nil {
		return nil, err
	}
	for _, cluster := range config.Clusters {
		cluster.Server = "https://" + p.apiServer
	}
	return clientcmd.Write(*config)
}

// stop returns once every process of the lab is gone: the kernel ends them with the first.
func (p *process) stop() {
	p.terminate()
	overdue := time.AfterFunc(stopLimit, func() { _ = p.cmd.Process.Kill() })
	defer overdue.Stop()
	_ = p.cmd.Wait()
	if p.disk != nil {
		removeEmptyDisks()
	}
}

// terminate asks the node to end, which lets it empty its disk first.
func (p *process) terminate() {
	_ = p.lifeline.Close()
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // a detached node no longer watches its lifeline
}

// explain adds the end of the node's log to err.
func (p *process) explain(err error) error {
	const tail = 3000
	info, statErr := p.log.Stat()
	if statErr != nil || info.Size() == 0 {
		return err
	}
	text, _ := io.ReadAll(io.NewSectionReader(p.log, max(0, info.Size()-tail), tail))
	return fmt.Errorf("%w\nthe lab's log ends with:\n%s", err, bytes.TrimSpace(text))
}
