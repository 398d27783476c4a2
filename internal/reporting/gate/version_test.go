package gate

import (
	"strings"
	"testing"

	"github.com/assay-project/assay/reports"
)

func stackMeets(recorded, wanted string) (bool, string) {
	r := &reports.Report{Baseline: []reports.BaselineItem{reports.Known("driver", "version", recorded, "a test")}}
	return baselineIs("driver/version", wanted).test(r)
}

func TestRangesOfVersions(t *testing.T) {
	for _, c := range []struct{ wanted, inside, outside string }{
		{">=24.1, <25", "24.1|24.1.0|24.10|24.1.0.3|24.2.rc1", "24.0.9|25|25.0.rc1|24.1.rc3|241|simulated|"},
		{" >= 24.1   < 25 ", "24.1.0", "25.0"},
		{">=24.1.RC2", "24.1.rc2|24.1.RC10|24.1.0|24.1.rc2.1", "24.1.rc1|24.1.beta5"},
		{"<8.0.RC3", "8.0.RC2|7.9", "8.0.RC3|8.0.0"},
		{">535.104.5", "535.104.12|550.54.15", "535.104.05|535.54.03"},
		{"<=7.5.0.1.129", "7.5.0.1.129|7.5", "7.5.0.1.130"},
		{">=v1.30, !=1.31.2", "v1.30.0|v1.34.3+k3s1|v1.30.0-gke.100", "v1.31.2|v1.29.9-eks-1|v1.30.0-alpha.1"},
		{">=6.8", "6.8.0-45-generic|6.8.0-azure", "5.15.0-100-generic"},
		{"==1.2", "1.2.0", "1.2.1"},
		{"vLLM >=0.11", "vllm 0.11.0|vllm 0.25.1+cpu|vllm 0.11.0.post1", "vllm 0.11.0rc1|vllm 0.9.2|llama.cpp b9222|vllm"},
		{"llama.cpp >=9222", "llama.cpp b9222-1a2b3c4|llama.cpp b9222-a123456", "llama.cpp b899"},
		{"containerd >=1.7", "containerd://1.7.32+unknown", "cri-o://1.30.0"},
		{">1", "99999999999999999999999", "910B3x|sha256:57a664be"},
		{"24.1", "24.1", "24.1.0|24.10"},
		{"--max-model-len=4096", "--max-model-len=4096", "--max-model-len=8192"},
		{"tier=1", "tier=1", "tier 1|tier/1.0"},
	} {
		for want, values := range map[bool]string{true: c.inside, false: c.outside} {
			for recorded := range strings.SplitSeq(values, "|") {
				if met, reason := stackMeets(recorded, c.wanted); met != want {
					t.Errorf("%q in %q is %t: %s", recorded, c.wanted, met, reason)
				}
			}
		}
	}
}

func TestARangeThatCannotMatchSaysWhy(t *testing.T) {
	for _, c := range []struct{ recorded, wanted, reason string }{
		{"vllm 0.25.1", ">=0.11", "the range must start with the name vllm"},
		{"llama.cpp b9222", "vllm >=0.11", "not a version of vllm"},
		{"simulated", ">=24", "holds no version"},
		{"24.1.0", "^24.1", `is written ">=24.1, <25"`},
		{"24.1.0", "24.1.x", "is written"},
		{"24.1.0", ">=24 || <20", "is written"},
		{"24.1.0", ">=", "is written"},
	} {
		if met, reason := stackMeets(c.recorded, c.wanted); met || !strings.Contains(reason, c.reason) {
			t.Errorf("%+v: got %t, %s", c, met, reason)
		}
	}
}

func FuzzRange(f *testing.F) {
	f.Add("vllm 0.11.0rc1", "0.11")
	f.Add("24.1.rc2", "24.1.0.0")
	f.Fuzz(func(t *testing.T, recorded, limit string) {
		below, isRange := parseRange("<" + limit)
		rest, _ := parseRange(">=" + limit)
		if !isRange || len(below.limits) > 1 {
			return
		}
		isBelow, _ := below.holds(recorded)
		isNot, _ := rest.holds(recorded)
		if isBelow && isNot {
			t.Errorf("%q is both below %q and not", recorded, limit)
		}
	})
}
