package probe_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/internal/family"
	"github.com/assay-project/assay/stub/engine"
)

// Some of these descriptions would not load. The probe must not rely on that.
func TestADescriptionAddsOneNameAndWeakensNothing(t *testing.T) {
	type versions = map[string]string
	named := func(owner string) *family.Family { return &family.Family{Owner: owner} }
	versioned := &family.Family{Owner: "acme", Version: family.Version{Path: "/info"}}
	for name, c := range map[string]struct {
		owner     string
		versions  versions
		described *family.Family
		want      probe.Kind
		version   string
	}{
		"described":                 {"MindIE Server", nil, named("mindie server"), probe.Real, ""},
		"not described":             {"MindIE Server", nil, nil, probe.Unknown, ""},
		"only a part of the name":   {"MindIE Server", nil, named("MindIE"), probe.Unknown, ""},
		"a pattern":                 {"acme", nil, named(".*"), probe.Unknown, ""},
		"no name":                   {"", nil, named(""), probe.Unknown, ""},
		"its version":               {"acme", versions{"/info": "2.3"}, versioned, probe.Real, "2.3"},
		"a version elsewhere":       {"acme", versions{"/version": "2.3"}, versioned, probe.Unknown, ""},
		"vLLM with no version":      {"vllm", nil, named("vllm"), probe.Unknown, ""},
		"a simulator by name":       {"acme-sim", nil, named("acme-sim"), probe.Stub, ""},
		"a simulator by its route":  {"acme", versions{"/info": "2-mock"}, versioned, probe.Stub, "2-mock"},
		"a simulator at /version":   {"acme", versions{"/version": "fake", "/info": "2.3"}, versioned, probe.Stub, "fake"},
		"SGLang":                    {"sglang", versions{"/server_info": "0.5.23"}, nil, probe.Real, "0.5.23"},
		"an older SGLang":           {"sglang", nil, nil, probe.Real, ""},
		"built in, beside another":  {"llamacpp", nil, named("acme"), probe.Real, ""},
		"a simulator called SGLang": {"sglang", versions{"/version": "1.0-sim"}, nil, probe.Stub, "1.0-sim"},
	} {
		client := serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch version, has := c.versions[r.URL.Path]; {
			case r.URL.Path == "/v1/models":
				_, _ = fmt.Fprintf(w, `{"data":[{"id":"m","owned_by":%q}]}`, c.owner)
			case has:
				_, _ = fmt.Fprintf(w, `{"version":%q}`, version)
			default:
				http.NotFound(w, r)
			}
		})
		e := client.EngineOf(t.Context(), c.described)
		described := name == "described" || name == "its version"
		saysSo := strings.Contains(e.Reason, "the profile's own description")
		if e.Kind != c.want || e.Version != c.version || e.Described != described || saysSo != described {
			t.Errorf("%s: %+v", name, e)
		}
	}
}

func TestNoFamilyHidesTheStub(t *testing.T) {
	families := []family.Family{{Owner: "acme"}, {Owner: "assay-stub/acme"}, {Owner: strings.Repeat("a", 300)}}
	for _, name := range family.Names() {
		families = append(families, family.Named(name))
	}
	for _, imitated := range families {
		client := serve(t, engine.New(engine.Config{Family: &imitated}).ServeHTTP)
		for _, described := range families {
			if e := client.EngineOf(t.Context(), &described); e.Kind != probe.Stub {
				t.Errorf("as %.20s, and described as %.20s, the stub is %+v", imitated.Owner, described.Owner, e)
			}
		}
	}
}
