package main

import (
	"crypto/sha256"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/harness/accuracy"
	"github.com/assay-project/assay/internal/llamatest"
	"github.com/assay-project/assay/stub/engine"
)

func stubOf(t *testing.T, config engine.Config) string {
	config.TokenCount = 16
	server := httptest.NewServer(engine.New(config))
	t.Cleanup(server.Close)
	return server.URL
}

func TestARealEngineAgreesWithItsOwnReference(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	url, file := llamatest.Start(t), filepath.Join(t.TempDir(), "reference.json")
	wantExit(t, []string{"reference", "--endpoint", url, "--out", file}, 0, "tiny, from llamacpp", "names no revision")
	text, err := os.ReadFile(file)
	orFatal(t, err)
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(text))
	wantExit(t, []string{
		"run", "--level=runtime", "--device=nvidia", "--endpoint", url, "--reference", file,
		"--only=extended.accuracy", "--verbose", "--out", t.TempDir(),
	}, 0, "extended.accuracy passed: over 240 tokens", digest[:19])
}

func TestAReferenceIsBoundToWhatTheServerAndTheUserSay(t *testing.T) {
	const commit = "7ae557604adf67be50417f59c2c2f167def9a775"
	snapshot := "/cache/hub/models--org--name/snapshots/" + commit
	for _, c := range []struct {
		weights string
		names   []string
		flags   []string
		want    accuracy.Model
		refusal string
	}{
		{weights: "org/name", want: accuracy.Model{ID: "org/name"}},
		{weights: "org/name", names: []string{"a", "b"}, want: accuracy.Model{ID: "org/name"}},
		{weights: snapshot, names: []string{"a"}, want: accuracy.Model{ID: "org/name", Revision: commit}},
		{weights: "/mine", flags: []string{"--model=hf://org/name", "--revision=v1"},
			want: accuracy.Model{ID: "org/name", Revision: "v1"}},
		{weights: "org/name", flags: []string{"--model=org/other"}, refusal: `org/other, but the server has "org/name"`},
		{weights: snapshot, flags: []string{"--revision=v1"}, refusal: "expected the model org/name at v1"},
		{weights: "/mine", names: []string{"a", "b"}, refusal: "choose one with --model"},
	} {
		g := NewWithT(t)
		url, file := stubOf(t, engine.Config{Model: c.weights, ServedNames: c.names}), filepath.Join(t.TempDir(), "r.json")
		args := append([]string{"reference", "--endpoint", url, "--out", file}, c.flags...)
		if c.refusal != "" {
			wantExit(t, args, 2, c.refusal)
			g.Expect(file).NotTo(BeAnExistingFile())
			continue
		}
		wantExit(t, args, 0)
		g.Expect(accuracy.Load(file)).To(HaveField("Model", c.want))
	}
}

func TestReferenceRefusesBadFlagsAndReplacesNoFile(t *testing.T) {
	url, mine := stubOf(t, engine.Config{}), filepath.Join(t.TempDir(), "mine.json")
	orFatal(t, os.WriteFile(mine, []byte("mine"), 0o644))
	wantExit(t, []string{"reference", "--endpoint", url, "--out", mine}, 2, "never replaces")
	NewWithT(t).Expect(os.ReadFile(mine)).To(BeEquivalentTo("mine"))

	wantExit(t, []string{"reference", "--endpoint", url}, 2, "--out is required")
	wantExit(t, []string{"reference", "--out", mine + ".new"}, 2, "--endpoint must be a URL")
	wantExit(t, []string{"reference", "--endpoint", url, "--out", mine + ".d/r.json"}, 2, "no such file or directory")
	loading := stubOf(t, engine.Config{Fault: engine.NeverReady})
	wantExit(t, []string{"reference", "--endpoint", loading, "--out", mine + ".new"}, 2, "got 503")
}
