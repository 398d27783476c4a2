package engine_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/stub/engine"
)

func imitating(t *testing.T, family, line string, env ...string) engine.Config {
	t.Helper()
	env = append(env, engine.EnvFamily+"="+family)
	config, err := engine.ParseConfig(strings.Fields(line), func(name string) string {
		for _, variable := range env {
			if value, found := strings.CutPrefix(variable, name+"="); found {
				return value
			}
		}
		return ""
	})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return config
}

func TestAsSGLangItNeedsToBeToldToListenAndToCount(t *testing.T) {
	g := NewWithT(t)
	bare := imitating(t, "SGLang", "python3 -m sglang.launch_server --model-path org/m --context-length 99")
	g.Expect(bare).To(And(HaveField("Model", "org/m"), HaveField("MaxModelLen", 99)))
	g.Expect(bare.Addresses()).To(Equal([]string{"127.0.0.1:30000"}))
	call(t, engine.New(bare), "/metrics", "", 404)

	told := imitating(t, "sglang", "sglang serve --model-path=org/m --host 0.0.0.0 --enable-metrics")
	g.Expect(told.Addresses()).To(Equal([]string{"0.0.0.0:30000"}))
	e := engine.New(told)
	call(t, e, "/metrics", "", 200, "\nsglang:num_running_reqs{", "\nsglang:generation_tokens_total{")
	call(t, e, "/ready", "", 200)
	call(t, e, "/server_info", "", 200, "assay-stub")
	call(t, e, "/v1/models", "", 200, `"owned_by":"assay-stub/sglang"`)
	call(t, engine.New(engine.Config{}), "/ready", "", 404)
}

func TestEachRouteIsOnlyOnItsOwnPort(t *testing.T) {
	g := NewWithT(t)
	var listeners []net.Listener
	var ports []int
	for range 3 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		g.Expect(err).NotTo(HaveOccurred())
		listeners, ports = append(listeners, listener), append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	family := fmt.Sprintf(`{"owner": "acme", "listen": {"port": %d}, "health": {"port": %d},
		"metrics": {"port": %d, "running": "busy", "enabledBy": ["MONITOR=1"]}}`, ports[0], ports[1], ports[2])
	g.Expect(imitating(t, family, "", "MONITOR=0").NoMetrics).To(BeTrue())
	config := imitating(t, family, "", "MONITOR=1")
	g.Expect(config.Addresses()).To(HaveLen(3))
	go func() { _ = engine.New(config).Serve(t.Context(), listeners...) }()

	for own, path := range []string{"/v1/models", "/health", "/metrics"} {
		for i, listener := range listeners {
			response, err := http.Get("http://" + listener.Addr().String() + path)
			g.Expect(err).NotTo(HaveOccurred())
			response.Body.Close()
			g.Expect(response.StatusCode == http.StatusOK).To(Equal(i == own), "%s on port %d of 3", path, i+1)
		}
	}
}

func TestAFamilyThatIsNotKnownIsRefused(t *testing.T) {
	for _, family := range []string{"tgi", "{}", `{"owner": "acme", "metrics": {"running": "a b"}}`} {
		_, err := engine.ParseConfig(nil, func(name string) string {
			return map[string]string{engine.EnvFamily: family}[name]
		})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(engine.EnvFamily)), family)
	}
}
