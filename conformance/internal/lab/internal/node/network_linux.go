package node

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/assay-project/assay/internal/hub"
)

const (
	podSubnet     = "10.244.0.0/24"
	serviceSubnet = "10.96.0.0/16"
	apiServer     = "127.0.0.1:6443"
)

// links gives the node an address. The default route leads nowhere: Service addresses only need one to exist.
const links = `link set lo up
link add node0 type bridge
address add ` + nodeIP + `/24 dev node0
link set node0 up
route add default dev node0
`

func isolateNetwork() error {
	if err := syscall.Sethostname([]byte(Name)); err != nil {
		return err
	}
	ip := exec.Command("ip", "-batch", "-")
	ip.Stdin = strings.NewReader(links)
	if out, err := ip.CombinedOutput(); err != nil {
		return fmt.Errorf("ip: %w: %s", err, out)
	}
	if err := os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0); err != nil {
		return err
	}
	return os.WriteFile("/proc/sys/net/bridge/bridge-nf-call-iptables", []byte("1"), 0)
}

// serveCaller answers on the sockets that the caller opened in its own network namespace.
func serveCaller(layers hostLayers) error {
	api, err := net.FileListener(os.NewFile(APIServerFD, "api-server"))
	if err != nil {
		return err
	}
	outside, err := net.FileListener(os.NewFile(RegistryFD, "registry"))
	if err != nil {
		return err
	}
	inside, err := net.Listen("tcp4", Registry)
	if err != nil {
		return err
	}
	images, err := newRegistry(layers)
	if err != nil {
		return err
	}
	go func() { log.Fatal(images.Serve(inside)) }()
	go func() { log.Fatal(images.Serve(outside)) }()
	go func() {
		for {
			caller, err := api.Accept()
			if err != nil {
				log.Fatal(err)
			}
			go relayToAPIServer(caller)
		}
	}()
	return nil
}

// serveHub gives pods the one model that the host has downloaded, so that the lab needs no way out.
func serveHub(model hub.Model) error {
	listener, err := net.Listen("tcp4", hubAddress)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: hub.Mirror(model, modelDir), ReadHeaderTimeout: time.Minute}
	go func() { log.Fatal(server.Serve(listener)) }()
	return nil
}

func relayToAPIServer(caller net.Conn) {
	defer caller.Close()
	server, err := net.Dial("tcp", apiServer)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, caller)
		server.Close()
	}()
	_, _ = io.Copy(caller, server)
}
