package node

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"
)

var errNotFirstProcess = errors.New("this program is started by the lab in namespaces of its own; run: assay lab up")

// Run runs the node until the caller goes away, SIGTERM comes, or a program of the cluster exits.
func Run(in io.Reader, out io.Writer) error {
	if os.Getpid() != 1 {
		return errNotFirstProcess
	}
	syscall.CloseOnExec(APIServerFD)
	syscall.CloseOnExec(RegistryFD)
	// With SIGPIPE caught, a write to a caller that has gone is only an error, and the disk is still emptied.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	// The spec arrives only once the caller has mapped the namespace's users.
	messages := json.NewDecoder(in)
	var spec Spec
	if err := messages.Decode(&spec); err != nil {
		return fmt.Errorf("read the node's specification: %w", err)
	}
	disk, err := openDisk(spec)
	if err != nil {
		return fmt.Errorf("open the lab's disk: %w", err)
	}

	ended := make(chan error, 3)
	services := newSupervisor("")
	go func() { ended <- serve(spec, disk, services, out) }()
	go func() {
		if detached := obey(messages, services); !detached {
			ended <- nil
		}
	}()
	go func() {
		<-terminated
		ended <- nil
	}()
	return errors.Join(<-ended, disk.release())
}

// obey carries out the caller's requests, until the caller has gone or has asked the lab to outlive it.
func obey(messages *json.Decoder, services *supervisor) (detached bool) {
	for {
		var request Request
		if err := messages.Decode(&request); err != nil {
			return false
		}
		if request.Detach {
			return true
		}
		if err := killWorker(request.Kill, services); err != nil {
			log.Print(err)
		}
	}
}

// serve boots the node, tells the caller how that went, and returns when a program of the cluster exits.
func serve(spec Spec, disk *disk, services *supervisor, out io.Writer) error {
	kubeconfig, err := boot(spec, disk, services)
	status := Status{Kubeconfig: kubeconfig}
	if err != nil {
		status.Error = err.Error()
	}
	if err := json.NewEncoder(out).Encode(status); err != nil {
		return err
	}
	if err != nil {
		return err
	}
	return <-services.failed
}

func boot(spec Spec, disk *disk, services *supervisor) (kubeconfig []byte, err error) {
	layers, err := openLayers(spec.LayerFiles)
	if err != nil {
		return nil, err
	}
	inherited := map[string]string{clusterDir: spec.Cluster, containerdDir: spec.Containerd, modelDir: spec.ModelDir}
	if err := isolateFilesystem(first, inherited, spec, disk); err != nil {
		return nil, fmt.Errorf("make the lab's filesystem: %w", err)
	}
	if err := isolateNetwork(first, spec.Nodes); err != nil {
		return nil, fmt.Errorf("make the lab's network: %w", err)
	}
	if err := serveCaller(layers); err != nil {
		return nil, err
	}
	if spec.Model != nil {
		if err := serveHub(*spec.Model); err != nil {
			return nil, err
		}
	}
	if err := openNewVolumes(); err != nil {
		return nil, err
	}
	if err := startKubernetes(spec, services); err != nil {
		return nil, err
	}
	if spec.Devices != nil {
		if err := offer(*spec.Devices); err != nil {
			return nil, err
		}
	}
	if spec.Nodes > 1 {
		if err := provisionVolumes(); err != nil {
			return nil, err
		}
	}
	return os.ReadFile(adminKubeconfig)
}
