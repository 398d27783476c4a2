package render_test

import (
	"testing"

	. "github.com/onsi/gomega"
)

const vendorRuntime = `
container: {
  command: [serve, "--served-model-name={{.Service.Name}}", --trust-remote-code],
  securityContext: {privileged: true, runAsUser: 1000, capabilities: {add: [SYS_NICE], drop: [NET_RAW]}},
  volumeMounts: [
    {name: cache, mountPath: /var/log/npu}, {name: ca, mountPath: /etc/ca.pem, subPath: ca.pem, readOnly: true},
    {name: shm, mountPath: /dev/shm/}, {name: pages, mountPath: /pages}, {name: adapters, mountPath: /adapters}]},
volumes: [
  {name: cache, hostPath: {path: /var/log/npu}}, {name: ca, configMap: {name: ca}}, {name: unused, emptyDir: {}},
  {name: shm, emptyDir: {medium: Memory, sizeLimit: 8Gi}}, {name: pages, emptyDir: {medium: HugePages-2Mi}},
  {name: adapters, persistentVolumeClaim: {claimName: adapters}}]`

func TestTheEngineAloneGetsAllThatItsRuntimeAsksFor(t *testing.T) {
	g := NewWithT(t)
	children, err := renderWith(g, "cache: {prewarm: true}", vendorRuntime)
	g.Expect(err).NotTo(HaveOccurred())
	for path, want := range map[string]string{
		engine + ".command": `["serve","--served-model-name=qwen","--trust-remote-code"]`,
		engine + ".args":    `["org/name"]`,
		engine + `.env[?(@.name=="HF_HUB_OFFLINE")]`:      "",
		engine + ".volumeMounts[*].mountPath":             "/cache /var/log/npu /etc/ca.pem /dev/shm/ /pages /adapters",
		engine + ".volumeMounts[2].subPath":               "ca.pem",
		engine + ".volumeMounts[2].readOnly":              "true",
		engine + ".securityContext.capabilities.add":      `["SYS_NICE"]`,
		pod + ".containers[*].securityContext.privileged": "true",
		pod + ".containers[1].volumeMounts":               "",
		pod + ".volumes[*].name": "cache runtime-cache runtime-ca runtime-shm runtime-pages " +
			"runtime-adapters",
		fetcher + ".containers[0].command[0]":      "python3",
		fetcher + ".containers[0].securityContext": `{"capabilities":{"drop":["NET_RAW"]},"runAsUser":1000}`,
		fetcher + ".volumes[*].name":               "cache runtime-ca runtime-shm",
	} {
		g.Expect(query(g, children, path)).To(Equal(want), path)
	}
	g.Expect(children.Gateway.Spec.Template.Spec.Containers[0].Args).To(ContainElement("--model=qwen"))
}

func TestAMountThatCannotWorkIsAnError(t *testing.T) {
	at := func(dir string) string {
		return "volumes: [{name: a, emptyDir: {}}], container: {volumeMounts: [{name: a, mountPath: " + dir + "}]}"
	}
	for _, c := range []struct{ service, runtime, want string }{
		{"", "container: {volumeMounts: [{name: a, mountPath: /a}]}", "add it to volumes"},
		{"", at("/cache/"), "in use by the cache"},
		{`model: {source: {uri: "pvc://w"}}`, at("/models"), "in use by the model's claim"},
		{"", "vendor: ascend, " + at("/usr/local/dcmi"), "in use by accelerator.hostMounts"},
	} {
		g := NewWithT(t)
		g.Expect(renderWith(g, c.service, c.runtime)).Error().To(MatchError(ContainSubstring(c.want)))
	}
}
