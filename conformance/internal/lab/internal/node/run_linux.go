package node

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"syscall"
)

// Run runs the node until the caller goes away or a program of the cluster exits.
func Run(in io.Reader, out io.Writer) error {
	if os.Getpid() != 1 {
		return fmt.Errorf("this program is started by the lab in namespaces of its own; run: assay lab up")
	}
	syscall.CloseOnExec(APIServerFD)
	syscall.CloseOnExec(RegistryFD)
	// The spec arrives only once the caller has mapped the namespace's users.
	messages := json.NewDecoder(in)
	var spec Spec
	if err := messages.Decode(&spec); err != nil {
		return fmt.Errorf("read the node's specification: %w", err)
	}
	go func() {
		if err := messages.Decode(&Detach{}); err != nil {
			os.Exit(0)
		}
	}()

	services := newSupervisor()
	kubeconfig, err := boot(spec, services)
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

func boot(spec Spec, services *supervisor) (kubeconfig []byte, err error) {
	if err := isolateFilesystem(spec); err != nil {
		return nil, fmt.Errorf("make the lab's filesystem: %w", err)
	}
	if err := isolateNetwork(); err != nil {
		return nil, fmt.Errorf("make the lab's network: %w", err)
	}
	if err := serveCaller(); err != nil {
		return nil, err
	}
	if err := openNewVolumes(); err != nil {
		return nil, err
	}
	if err := startKubernetes(spec, services); err != nil {
		return nil, err
	}
	return os.ReadFile(adminKubeconfig)
}
