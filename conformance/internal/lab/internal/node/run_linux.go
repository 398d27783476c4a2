package node

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

// Run runs the node until the caller goes away, SIGTERM comes, or a program of the cluster exits.
func Run(in io.Reader, out io.Writer) error {
	if os.Getpid() != 1 {
		return fmt.Errorf("this program is started by the lab in namespaces of its own; run: assay lab up")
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
	go func() { ended <- serve(spec, disk, out) }()
	go func() {
		if err := messages.Decode(&Detach{}); err != nil {
			ended <- nil // the caller has gone
		}
	}()
	go func() {
		<-terminated
		ended <- nil
	}()
	return errors.Join(<-ended, disk.release())
}

// serve boots the node, tells the caller how that went, and returns when a program of the cluster exits.
func serve(spec Spec, disk *disk, out io.Writer) error {
	services := newSupervisor()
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
	if err := isolateFilesystem(spec, disk); err != nil {
		return nil, fmt.Errorf("make the lab's filesystem: %w", err)
	}
	if err := isolateNetwork(); err != nil {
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
	return os.ReadFile(adminKubeconfig)
}
