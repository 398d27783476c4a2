package workload_test

import (
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/programs"
)

// The lab's stub has no Python, so only this test and a real engine's image run the program.
func TestTheBadServerFailsAndCountsRequests(t *testing.T) {
	g := NewWithT(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	listener.Close()
	m := workload.Main(devices.All()[0]).Altered(func(m workload.Spec) {
		m.Runtime.Spec.Container.Port.ContainerPort = int32(listener.Addr().(*net.TCPAddr).Port)
	})
	command := workload.BadPod(m, nil, nil).Spec.Containers[0].Command
	python, err := programs.ModelTools.Find(command[0])
	g.Expect(err).NotTo(HaveOccurred())
	server := exec.CommandContext(t.Context(), python, command[1:]...)
	g.Expect(server.Start()).To(Succeed())
	t.Cleanup(func() { _ = server.Wait() })

	send := func(method, body string) (string, error) {
		request, _ := http.NewRequest(method, "http://"+listener.Addr().String()+"/any", strings.NewReader(body))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		return response.Status[:4] + string(text), err
	}
	g.Eventually(send, time.Minute).WithArguments(http.MethodGet, "").Should(Equal("200 0"))
	g.Expect(send(http.MethodPost, "{}")).To(HavePrefix("500 "))
	g.Expect(send(http.MethodGet, "")).To(Equal("200 1"))
}
