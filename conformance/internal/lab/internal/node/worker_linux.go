package node

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
)

// RunWorker is the first process of a worker: a node with a kubelet, a containerd and a kube-proxy of its own.
// It returns when one of them exits.
func RunWorker(in io.Reader) error {
	if os.Getpid() != 1 {
		return errNotFirstProcess
	}
	// The spec arrives only once the worker has its link.
	var spec workerSpec
	if err := json.NewDecoder(in).Decode(&spec); err != nil {
		return fmt.Errorf("read the worker's specification: %w", err)
	}
	services := newSupervisor(spec.Host.name() + "/")
	if err := bootWorker(spec, services); err != nil {
		return fmt.Errorf("%s: %w", spec.Host.name(), err)
	}
	return <-services.failed
}

func bootWorker(spec workerSpec, services *supervisor) error {
	h := spec.Host
	if err := isolateFilesystem(h, workerFolders(h), spec.Spec, nil); err != nil {
		return fmt.Errorf("make the filesystem: %w", err)
	}
	if err := isolateNetwork(h, spec.Nodes); err != nil {
		return fmt.Errorf("make the network: %w", err)
	}
	// Images have the same names on every node.
	registry, err := net.Listen("tcp4", Registry)
	if err != nil {
		return err
	}
	go relay(registry, registryAddress)

	if err := errors.Join(writeConfigs(h, spec.Spec), startContainerd(services)); err != nil {
		return err
	}
	if err := awaitAPIServer(services.failed); err != nil {
		return err
	}
	return join(h, spec.WorkerTaints, services)
}
