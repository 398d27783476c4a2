package contract

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance"
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/reports"
)

// labReference was recorded from vLLM at full precision.
const labReference = "../engines/reference.json"

// weights are the lab's model in one of llama.cpp's types, with noise as a share of each matrix's standard deviation.
type weights struct {
	precision string
	noise     float64
	seed      int
}

// serve starts llama.cpp on the weights, under the model's own name.
func (w weights) serve(t *testing.T, flags ...string) *server {
	dir, err := engines.Model.Dir()
	must(t, err)
	file := filepath.Join(t.TempDir(), "model.gguf")
	write := exec.CommandContext(t.Context(), toolsPython(t), "-B", "testdata/write_variant.py",
		dir, file, w.precision, strconv.FormatFloat(w.noise, 'f', -1, 64), strconv.Itoa(w.seed))
	write.Env = append(os.Environ(), "PYTHONPATH=../engines/launcher")
	_, err = programs.Output(write)
	must(t, err)

	llamaServer, err := programs.Find("llama-server")
	must(t, err)
	children := rendered(t, engines.Llama, "nvidia", "http://127.0.0.1:1") // the arguments below name no hub
	children.Backend.Spec.Template.Spec.Containers[0].Args = []string{
		"--model", file, "--alias", engines.Model.ID,
		"--threads", "1", "--parallel", "4", "--ctx-size", "4096", "--cache-ram", "0",
	}
	return program{command: []string{llamaServer}}.start(t, children, t.TempDir(), flags...)
}

// wantAccuracy runs the suite at a server. That must know the capital of France, whatever its accuracy.
func (s *server) wantAccuracy(t *testing.T, status reports.Status) {
	g := NewWithT(t)
	s.awaitHealthy(t)
	keys := t.TempDir()
	must(t, reports.GenerateKeyPair(keys, ""))
	result, err := conformance.Run(t.Context(), conformance.Options{
		Level: "runtime", Device: "nvidia", Endpoint: "http://" + s.address, Reference: labReference,
		Only: []string{"runtime.serves", "extended.accuracy"},
		Out:  t.TempDir(), Key: filepath.Join(keys, reports.PrivateKeyFile),
	}, io.Discard)
	must(t, err)

	serves, accuracy := result.Report.Check(reports.CheckRuntimeServes), result.Report.Check("extended.accuracy")
	t.Log(accuracy.Message)
	g.Expect(serves.Status).To(Equal(reports.StatusPassed), serves.Message)
	g.Expect(serves.Message).To(ContainSubstring("Paris"))
	g.Expect(accuracy.Status).To(Equal(status))
	g.Expect(accuracy.Message).To(ContainSubstring("the mean distance"))
	g.Expect(result.Failure == nil).To(Equal(status == reports.StatusPassed))
	g.Expect(accuracy.Evidence).To(ConsistOf(
		"evidence/accuracy/answers.json", "evidence/accuracy/comparison.json", "evidence/accuracy/reference.json"))
}

func TestAnotherEngineAtAnotherPrecisionIsAccurate(t *testing.T) {
	weights{precision: "Q8_0"}.serve(t).wantAccuracy(t, reports.StatusPassed)
}

func TestPerturbedWeightsThatStillAnswerParisAreNot(t *testing.T) {
	weights{precision: "Q8_0", noise: 0.03, seed: 1}.serve(t).wantAccuracy(t, reports.StatusFailed)
}
