package conformance

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/internal/llamatest"
)

// renamed gives llama.cpp another owner, of the same length, as an engine that Assay does not know has.
func renamed(t *testing.T, owner string) string {
	engine, err := url.Parse(llamatest.Start(t))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	proxy := httputil.NewSingleHostReverseProxy(engine)
	proxy.ModifyResponse = func(response *http.Response) error {
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		response.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte("llamacpp"), []byte(owner))))
		return err
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAReportSaysThatOnlyItsProfileKnowsTheEngine(t *testing.T) {
	g := NewWithT(t)
	aTool(t, "4242")
	options := Options{Device: "nvidia", Level: "runtime", Endpoint: renamed(t, "acme-llm")}
	report, _ := signed(t, options, quietly)
	g.Expect(report.Observations.RealEngine).To(BeNil())

	const section = "engine: {owner: acme-llm, metrics: {running: busy}, caches: [GRAPH_CACHE, KERNEL_CACHE]}\n"
	options.Device = copyProfile(t, "knownAnswer:", section+"knownAnswer:", "family: vllm", "family: acme",
		"- --port=8000", "- --revision={{.Model.Revision}}")
	report, dir := signed(t, options, quietly)
	g.Expect(report.Observations.RealEngine.Detail).To(ContainSubstring("the profile's own description"))
	g.Expect(report.Untested).To(ContainElement(HaveSuffix("the profile itself describes its family, acme")))
	g.Expect(report.Baseline).
		To(ContainElement(And(HaveField("Key()", "model/engine family"), HaveField("Value", "acme"))))
	g.Expect(read(t, filepath.Join(dir, "evidence/manifests/profile.yaml"))).To(ContainSubstring("KERNEL_CACHE"))
}
