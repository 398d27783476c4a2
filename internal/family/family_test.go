package family_test

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/internal/family"
)

func TestABuiltInFamilyWouldBeAValidDescriptionUnderAnotherName(t *testing.T) {
	g := NewWithT(t)
	g.Expect(family.Names()).To(Equal([]string{"llama.cpp", "sglang", "vllm"}))
	for _, name := range family.Names() {
		f := family.Named(name)
		g.Expect(f.Mistakes()).To(ConsistOf(MatchError(ContainSubstring("a name that no built-in family has"))), name)
		f.Owner = "acme"
		g.Expect(f.Mistakes()).To(BeEmpty(), name)
	}
}

func TestAnUnknownEngineHasVLLMsWaysButNotItsName(t *testing.T) {
	g, unknown := NewWithT(t), family.Named("tgi")
	g.Expect(unknown.Metrics).To(Equal(family.Named("vLLM").Metrics))
	g.Expect(unknown.NeedsParallelFlags()).To(BeFalse())
	g.Expect(unknown.Owns("")).To(BeFalse())
	g.Expect(unknown.Owns("vllm")).To(BeFalse())
}

func TestMistakesNameTheirField(t *testing.T) {
	for change, want := range map[string]string{
		`owner: ""`:                      "owner: expected the engine's owned_by",
		`owner: ".*"`:                    "no pattern",
		`owner: "vllm "`:                 "owner: expected the engine's owned_by",
		`owner: VLLM`:                    "no built-in family has",
		`owner: assay-stub`:              "not of an imitation",
		`owner: Acme Simulator`:          "not of an imitation",
		`version: {optional: true}`:      "version.path",
		`version: {path: "//x?y"}`:       "version.path",
		`listen: {host: everywhere}`:     "listen.host",
		`health: {port: 65536}`:          "health.port",
		`health: {paths: [health]}`:      "health.paths",
		`metrics: {running: ""}`:         "metrics.running",
		`metrics: {queueDepth: busy}`:    "metrics.queueDepth: expected a metric of its own",
		`metrics: {enabledBy: [MODE]}`:   "NAME=VALUE",
		`flags: {model: [model]}`:        "flags: expected a flag",
		`parallelism: {data: [--dp]}`:    "parallelism.tensor",
		`parallelism: {tensor: [--t=2]}`: "parallelism: expected a flag",
		`caches: [/cache]`:               "caches",
	} {
		g, f := NewWithT(t), family.Family{Owner: "Acme Server", Metrics: family.Metrics{Running: "busy"}}
		g.Expect(f.Mistakes()).To(BeEmpty())
		g.Expect(yaml.UnmarshalStrict([]byte(change), &f)).To(Succeed())
		g.Expect(errors.Join(f.Mistakes()...)).To(MatchError(ContainSubstring(want)), change)
	}
}
