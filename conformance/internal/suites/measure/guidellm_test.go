package measure_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sort"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/suites/measure"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/reports"
)

const guideLLMVersion = "0.8.1"

// guideLLM takes torch from conda-forge, since PyPI's build brings gigabytes of CUDA with it.
var guideLLM = programs.Python("guidellm-"+guideLLMVersion, 3*time.Minute,
	[]string{"python=3.12", "pip", "pytorch-cpu=2"},
	func(ctx context.Context, dir string) error {
		_, err := programs.Output(exec.CommandContext(ctx, filepath.Join(dir, "bin", "python3"), "-I", "-m", "pip",
			"install", "--quiet", "--no-cache-dir", "--only-binary=:all:", "guidellm=="+guideLLMVersion))
		return err
	})

// guideLLMResults is the part of GuideLLM's JSON that has the three figures.
type guideLLMResults struct {
	Benchmarks []struct {
		Requests struct {
			Successful []struct {
				Start             float64 `json:"request_start_time"`
				TimeToFirstToken  float64 `json:"time_to_first_token_ms"`
				InterTokenLatency float64 `json:"inter_token_latency_ms"`
				OutputTokens      int     `json:"output_tokens"`
			}
		}
		Metrics struct {
			OutputTokensPerSecond struct{ Successful struct{ Mean float64 } } `json:"output_tokens_per_second"`
		}
	}
}

// withGuideLLM adds GuideLLM's samples of the server at url, from a warm-up and so many more requests on each of
// streams. tokenizer is the model's folder.
func withGuideLLM(b *testing.B, url, tokenizer string, streams, rounds int, all samples) {
	g, dir := NewWithT(b), b.TempDir()
	requests := streams * (1 + rounds)
	var prompts bytes.Buffer
	for range requests {
		fmt.Fprintf(&prompts, `{"prompt": %q, "output_tokens_count": %d}`+"\n", measure.NewPrompt(), measure.OutputTokens)
	}
	g.Expect(os.WriteFile(filepath.Join(dir, "prompts.jsonl"), prompts.Bytes(), 0o644)).To(Succeed())

	installed, err := guideLLM.Dir()
	g.Expect(err).NotTo(HaveOccurred())
	backend := fmt.Sprintf(`{"kind":"openai_http","target":%q,"model":"model","extras":{"body":{"temperature":0}}}`, url)
	profile := fmt.Sprintf(`{"kind":"concurrent","streams":[%d],"warmup":{"mode":"requests","value":%[1]d}}`, streams)
	cmd := exec.CommandContext(b.Context(), filepath.Join(installed, "bin", "guidellm"), "run",
		"--backend", backend, "--tokenizer", "kind=huggingface_auto,model="+tokenizer,
		"--data", "kind=json_file,path=prompts.jsonl", "--profile", profile,
		"--constraint", fmt.Sprint("kind=max_requests,count=", requests),
		"--output", "kind=json,path=results.json", "--disable-console-interactive")
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "HF_HUB_OFFLINE=1"}
	_, err = programs.Output(cmd)
	g.Expect(err).NotTo(HaveOccurred())

	text, err := os.ReadFile(filepath.Join(dir, "results.json"))
	g.Expect(err).NotTo(HaveOccurred())
	var results guideLLMResults
	g.Expect(json.Unmarshal(text, &results)).To(Succeed())
	g.Expect(results.Benchmarks).To(HaveLen(1))
	result := results.Benchmarks[0]
	answered := result.Requests.Successful
	g.Expect(len(answered)).To(BeNumerically(">=", streams*rounds))
	g.Expect(answered).To(HaveEach(HaveField("OutputTokens", measure.OutputTokens)))

	// Its list of requests may hold some of the warm-up.
	sort.Slice(answered, func(i, j int) bool { return answered[i].Start < answered[j].Start })
	for _, request := range answered[len(answered)-streams*rounds:] {
		all.add(figure{reports.MetricTimeToFirstToken, streams}, request.TimeToFirstToken/1000)
		all.add(figure{reports.MetricTimeBetweenTokens, streams}, request.InterTokenLatency/1000)
	}
	all.add(figure{reports.MetricTokensPerSecond, streams}, result.Metrics.OutputTokensPerSecond.Successful.Mean)
}
