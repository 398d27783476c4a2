//go:build lab

package labtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/llamatest"
	"github.com/assay-project/assay/internal/programs"
)

// serveRealModel runs llama.cpp on the lab's model, with room for a long stream.
func serveRealModel(t *testing.T) probe.Client {
	t.Helper()
	dir, err := engines.Model.Dir()
	must(t, err)
	python, err := programs.ModelTools.Find("python3")
	must(t, err)
	file := filepath.Join(t.TempDir(), "model.gguf")
	write := exec.CommandContext(t.Context(), python, "-B", "../contract/testdata/write_variant.py", dir, file, "Q8_0",
		"0")
	write.Env = append(os.Environ(), "PYTHONPATH=../engines/launcher")
	_, err = programs.Output(write)
	must(t, err)
	// With the default 16-bit KV cache, a token late in the stream takes several times as long on a CPU.
	url := llamatest.Start(t, "--model", file, "--ctx-size", "8192", "--parallel", "1",
		"--flash-attn", "on", "--cache-type-k", "q8_0", "--cache-type-v", "q8_0")
	return probe.Client{BaseURL: url}
}

func longStream(t *testing.T, client probe.Client, prompt string, tokens int) probe.Record {
	t.Helper()
	record := client.Chat(t.Context(), probe.Request{
		Model: llamatest.Model, Prompt: prompt, MaxTokens: tokens, IgnoreEOS: true, Stream: true, Timed: true,
	})
	tail := record.Content[max(0, len(record.Content)-300):]
	t.Logf("%d tokens in %s: %.300q ... %q", record.Tokens(), record.End.Sub(record.Start), record.Content, tail)
	return record
}

// Of the built-in profiles, the H100's has the longest stream.
func TestARealModelThatMayNotStopIsNotTakenForABrokenOne(t *testing.T) {
	t.Parallel() // it needs one core and no lab
	g := NewWithT(t)
	profile, err := devices.Select("nvidia-h100", nil)
	must(t, err)
	record := longStream(t, serveRealModel(t), profile.LongStream.Prompt, profile.LongStream.Tokens)
	g.Expect(record.Tokens()).To(Equal(6000))
	g.Expect(record.NotDegenerate()).To(Succeed())
}
