package render_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheGatewayRefusesOtherNamesOnlyWhereTheEngineSurelyWould(t *testing.T) {
	const named = `args: ["{{.Model.Path}}", "--served-model-name={{.Service.Name}}"]`
	more := func(args string) string { return "runtime: {argsOverride: [" + args + "]}" }
	with := func(fields string) string { return "container: {" + named + ", " + fields + "}" }
	plain := "container: {" + named + "}"
	for _, c := range []struct {
		service, runtime string
		sure             bool
	}{
		{"", plain, true},
		{"", "family: vLLM, " + plain, true},
		{more("--served_model_name, a, b, --max-model-len=8192, --model, x"), plain, true},
		{`model: {source: {uri: "hf://org/merged-lora"}}`, plain, true},
		{"", with("command: [/opt/bin/vllm, serve]"), true},
		{"", with("command: [python3, -m, vllm.entrypoints.openai.api_server]"), true},

		{"", "", false}, // offline, vLLM may name the model after a folder
		{"", "family: llama.cpp, " + plain, false},
		{more("--model-path=x"), plain, false},
		{more("--enable-lora"), plain, false},
		{more("--enable-lor"), plain, false},
		{more("--lora_modules, a=/b"), plain, false},
		{more("--config, /etc/vllm.yaml"), plain, false},
		{more("--middleware=rename.Model"), plain, false},
		{more("--served-model, other"), plain, false},
		{more(`--served-model-name, "$(NAME)"`), plain, false},
		{more(`"--served-model-name=a b"`), plain, false},
		{more(`"serve x --enable-lora"`), plain, false},
		{"", with("command: [/start.sh]"), false},
		{"", with(`env: [{name: VLLM_SKIP_MODEL_NAME_VALIDATION, value: "1"}]`), false},
		{`env: [{name: VLLM_ALLOW_RUNTIME_LORA_UPDATING, value: "1"}]`,
			with("serviceEnv: [VLLM_ALLOW_RUNTIME_LORA_UPDATING]"), false},
	} {
		g := NewWithT(t)
		children, err := renderWith(g, c.service, c.runtime)
		g.Expect(err).NotTo(HaveOccurred())
		strict := strings.Contains(query(g, children, gateway+".containers[0].args"), "--strict-models")
		g.Expect(strict).To(Equal(c.sure), "service {%s}, runtime {%s}", c.service, c.runtime)
	}
}

func TestTheServedModelsFollowEachEnginesFlags(t *testing.T) {
	for args, want := range map[string][]string{
		`--served_model_name, a, b, --alias=c`: {"a", "b"},
		`--alias, "a,b"`:                       {"a", "b"},
		`--served-model-name=a, --lora-modules, b=/x, '{"name": "c"}', --other`: {"a", "b", "c"},
	} {
		g := NewWithT(t)
		children, err := renderWith(g, "runtime: {argsOverride: ["+args+"]}", "")
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(children.ServedModels).To(Equal(want), args)
	}
}
