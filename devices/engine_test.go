package devices_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/devices"
)

const (
	sglangSibling = "{extends: nvidia-a10-sglang, name: mine}"
	acme          = "{extends: nvidia-a10, name: mine, engine: {owner: acme, metrics: {running: busy}, " +
		"parallelism: {tensor: [--world_size]}}}"
)

func TestSettingsThatDoNotSuitTheFamilyAreNamed(t *testing.T) {
	for runtime, want := range map[string]string{
		"container: {args: [--host, '::', --enable-metrics]}":     "",
		"container: {args: [--enable-metrics]}":                   "sglang listens only on 127.0.0.1",
		"container: {args: [--enable-metrics, --host=localhost]}": "give it --host=0.0.0.0",
		"container: {args: [--host=0.0.0.0]}":                     "sglang serves metrics only with --enable-metrics",
		"family: vllm, container: {args: []}":                     "only on port 8000, but containerPort is 30000",
		"family: sglnag":                                          "the family sglnag is none of llama.cpp, sglang, vllm",

		"family: llama.cpp, container: {env: [{name: LLAMA_ARG_ENDPOINT_METRICS, value: '0'}]}": "only with --metrics",
		"family: llama.cpp, container: {env: [{name: LLAMA_ARG_ENDPOINT_METRICS, value: '1'}]}": "",
	} {
		p, err := written(t, "profile.yaml", sglangSibling, "runtime.yaml", "spec: {"+runtime+"}")
		wantError(t, err)
		wantWarning(t, p, want)
	}
	p, err := devices.Load("testdata/mindie-like")
	wantError(t, err)
	wantWarning(t, p, "")
}

func TestABuiltInFamilyCannotBeDescribedAgain(t *testing.T) {
	for _, name := range []string{"vllm", "SGLang", "null"} {
		_, err := written(t, "profile.yaml", acme, "runtime.yaml", "spec: {family: "+name+"}")
		wantError(t, err, "profile.yaml: engine: the family", "is built in")
	}
	const renamed = "{extends: nvidia-a10, name: mine, engine: {owner: vllm, metrics: {running: busy}}}"
	_, err := written(t, "profile.yaml", renamed, "runtime.yaml", "spec: {family: acme}")
	wantError(t, err, "profile.yaml: engine.owner: expected a name that no built-in family has")
}

func TestEachFamilyGetsItsOwnFlags(t *testing.T) {
	g := NewWithT(t)
	for _, c := range []struct{ profile, runtime, want string }{
		{sglangSibling, "container: {args: [--tp-size, '4']}", "--tensor-parallel-size=2"},
		{acme, "family: acme, container: {args: [--world_size=4]}", "--world_size=2"},
	} {
		p, err := written(t, "profile.yaml", c.profile, "runtime.yaml", "spec: {"+c.runtime+"}")
		wantError(t, err)
		spread, err := p.WithDevicesPerReplica(2)
		wantError(t, err)
		g.Expect(spread.Runtime.Spec.Container.Args).To(BeEmpty())
		g.Expect(spread.Service.Spec.Runtime.ArgsOverride).To(Equal([]string{c.want}))
	}
	_, err := written(t, "profile.yaml", sglangSibling, "runtime.yaml", "spec: {container: {args: [--context-length=99]}}")
	wantError(t, err, "do not fit in --context-length 99")
}
