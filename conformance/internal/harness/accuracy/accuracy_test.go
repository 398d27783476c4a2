package accuracy

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/assay-project/assay/conformance/internal/probe"
)

// realFile was recorded from vLLM.
const realFile = "../../lab/engines/reference.json"

func realReference(t testing.TB) *Reference {
	reference, err := Load(realFile)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return reference
}

func realText(t testing.TB) string {
	text, err := os.ReadFile(realFile)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// step chooses the first token, and gives each token its probability.
func step(tokens string, probabilities ...float64) Step {
	names := strings.Fields(tokens)
	s := Step{Chosen: names[0], Top: map[string]float64{}}
	for i, name := range names {
		s.Top[name] = math.Log(probabilities[i])
	}
	return s
}

func TestDistanceIsTheProbabilityThatMoved(t *testing.T) {
	for _, c := range []struct {
		a, b Step
		want float64
	}{
		{step("a b", .7, .3), step("a b", .7, .3), 0},
		{step("a b", .7, .3), step("a b", .6, .4), .1},
		{step("a b", .7, .3), step("c d", .7, .3), 1},
		{step("a b", .5, .1), step("a c", .5, .1), 0}, // each may be third in the other's list
		{step("a b", .5, .3), step("a c", .5, .1), .2},
		{step("a", 1), step("a b", .6, .3), .4},
	} {
		g := NewWithT(t)
		g.Expect(distance(c.a, c.b)).To(BeNumerically("~", c.want, 1e-9), "%v and %v", c.a, c.b)
		g.Expect(distance(c.b, c.a)).To(BeNumerically("~", c.want, 1e-9))
	}
}

func TestDistanceNeverOverstatesThatOfTheWholeDistributions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func() (whole [12]float64, listed Step) {
		var total float64
		for i := range whole {
			whole[i] = math.Exp(2 * random.NormFloat64())
			total += whole[i]
		}
		listed.Top = map[string]float64{}
		for i := range whole {
			whole[i] /= total
			if whole[i] > 0.05 {
				listed.Top[strconv.Itoa(i)] = math.Log(whole[i])
			}
		}
		return whole, listed
	}
	for range 2000 {
		p, a := draw()
		q, b := draw()
		var exact float64
		for i := range p {
			exact += math.Abs(p[i]-q[i]) / 2
		}
		if got := distance(a, b); got > exact+1e-9 {
			t.Fatalf("%v and %v: %g, but the whole distributions are %g apart", a, b, got, exact)
		}
	}
}

func TestEachToleranceFailsByItself(t *testing.T) {
	answers := func(edit func(prompt, position int) Step) (all []Answer) {
		for prompt := range prompts {
			answer := Answer{PromptTokens: 9}
			for position := range stepsPerPrompt {
				answer.Steps = append(answer.Steps, edit(prompt, position))
			}
			all = append(all, answer)
		}
		return all
	}
	usual, nearTie, other := step("a b", .51, .49), step("b a", .51, .49), step("z y", .9, .1)
	expected := answers(func(int, int) Step { return usual })
	for want, edit := range map[string]func(prompt, position int) Step{
		"": func(_, position int) Step { // what follows a near tie belongs to another text
			return []Step{usual, nearTie, other}[min(2, max(0, position-4))]
		},
		"the mean distance over 240 tokens is 0.050, expected at most 0.04": func(int, int) Step {
			return step("a b", .56, .44)
		},
		"a token of prompt 20 has the distance 1.000, expected at most 0.3": func(prompt, position int) Step {
			if prompt == 19 && position == 7 {
				return other
			}
			return usual
		},
		"the answers parted or ended after 20 tokens in all, expected at least 60": func(int, int) Step { return nearTie },
	} {
		var got string
		if err := Compare(expected, answers(edit)).Err(); err != nil {
			got = err.Error()
		}
		NewWithT(t).Expect(got).To(Equal(want))
	}

	miscounted := answers(func(int, int) Step { return other })
	miscounted[3].PromptTokens++
	NewWithT(t).Expect(Compare(expected, miscounted).Err()).To(MatchError(ContainSubstring("may be a tokenizer")))
}

// recordFrom records from a server that always gives one response.
func recordFrom(t *testing.T, status int, body string) ([]Answer, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		if !bytes.Contains(request, []byte(`"temperature":0,"repetition_penalty":1`)) {
			t.Errorf("the request %s leaves the choice of tokens to the model's defaults", request)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	defer server.Close()
	return Record(t.Context(), probe.Client{BaseURL: server.URL, APIKey: "planted"}, "model", time.Minute)
}

func asVLLM(top string) string {
	return `{"choices": [{"logprobs": {"tokens": ["a"], "top_logprobs": [` + top + `]}}]}`
}

func asLlama(top string) string {
	return `{"choices": [{"logprobs": {"content": [{"token": "a", "top_logprobs": [` + top + `]}]}}]}`
}

func TestBothEnginesSpellingsGiveOneRecording(t *testing.T) {
	for _, body := range []string{
		asVLLM(`{"a": -1, "<|im_end|>": -2, "\ufffd": -2}`),
		asLlama(`{"token": "a", "logprob": -1}, {"token": "", "logprob": -2}, {"token": "", "logprob": -2}`),
	} {
		g := NewWithT(t)
		answers, err := recordFrom(t, http.StatusOK, body)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(answers[0].Steps).To(Equal([]Step{{Chosen: "a", Top: map[string]float64{"a": -1, unspelled: -1.3069}}}))
	}
}

func TestWrongResponsesAreToldFromAServerThatHasNoLogprobs(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
		unable     bool
	}{
		{200, `{"choices": [{"text": "a", "logprobs": null}]}`, "gives no log-probabilities", true},
		{401, `the key planted is wrong`, "401: \"the key [key] is wrong", true},
		{500, `Out of range float values`, "got 500", false},
		{200, `<html>`, "expected one completion", false},
		{200, strings.Repeat(" ", 2<<20), "larger than", false},
		{200, asLlama(`{"token": "a", "logprob": null}`), "not a number", false},
		{200, asVLLM(`{"a": 17.5, "b": 12}`), "add up to at most 1", false},
		{200, asVLLM(`{"b": -1}`), "not among the likeliest", false},
		{200, asVLLM(`null`), "not among the likeliest", false},
	} {
		g := NewWithT(t)
		_, err := recordFrom(t, c.status, c.body)
		g.Expect(err).To(MatchError(ContainSubstring(c.want)))
		g.Expect(errors.Is(err, probe.ErrNoLogprobs)).To(Equal(c.unable), c.want)
	}
}

func TestAReferenceAsEditorsSaveItIsTheSame(t *testing.T) {
	g := NewWithT(t)
	text, want := realText(t), realReference(t)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	g.Expect(err).NotTo(HaveOccurred())
	for _, saved := range []string{"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), utf16} {
		g.Expect(Decode(strings.NewReader(saved))).To(Equal(want))
	}
}

func TestADamagedReferenceIsRefused(t *testing.T) {
	text := realText(t)
	edited := func(edit func(*Reference)) string {
		reference := realReference(t)
		edit(reference)
		return string(reference.Encode())
	}
	for want, damaged := range map[string]string{
		"expected one JSON object":   text[:len(text)/2],
		"after top-level value":      text + text,
		"expected the format":        strings.Replace(text, "reference/1", "reference/2", 1),
		`unknown field "tolerance"`:  strings.Replace(text, `"engine"`, `"tolerance": 1, "engine"`, 1),
		`unknown field "Engine"`:     strings.Replace(text, `"engine"`, `"Engine"`, 1),
		`duplicate field "engine"`:   strings.Replace(text, `"engine"`, `"engine": "another", "engine"`, 1),
		"the limit of 1 MiB":         text + strings.Repeat(" ", maxFileBytes),
		"names no model":             edited(func(r *Reference) { r.Model.ID = "" }),
		"to 20 prompts, got 1":       edited(func(r *Reference) { r.Answers = r.Answers[:1] }),
		"prompt 2: expected \"Photo": edited(func(r *Reference) { r.Answers[1].Prompt = "1 + 1 =" }),
		"prompt 3: token 1":          edited(func(r *Reference) { r.Answers[2].Steps[0].Top = nil }),
		"at least 120 tokens": edited(func(r *Reference) {
			for i := range r.Answers {
				r.Answers[i].Steps = r.Answers[i].Steps[:2]
			}
		}),
	} {
		_, err := Decode(strings.NewReader(damaged))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestAServersModelIsKnownByItsWeightsAndNotByItsAlias(t *testing.T) {
	const commit = "7ae557604adf67be50417f59c2c2f167def9a775"
	for entry, want := range map[probe.Model]Model{
		{ID: "alias", Root: "org/name"}:                                         {ID: "org/name"},
		{ID: "alias", Root: "/cache/hub/models--org--name/snapshots/" + commit}: {"org/name", commit},
		{ID: "org/name", Root: "/models/mine"}:                                  {ID: "org/name"},
		{ID: "model.gguf"}:                                                      {ID: "model.gguf"},
	} {
		served, err := ServedBy(probe.Engine{Models: []probe.Model{entry}})
		NewWithT(t).Expect(served, err).To(Equal([]Served{{Name: entry.ID, Model: want}}))
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(realText(f))
	valid := realReference(f)
	f.Fuzz(func(t *testing.T, text string) {
		reference, err := Decode(strings.NewReader(text))
		if err != nil {
			return
		}
		if err := Compare(reference.Answers, reference.Answers).Err(); err != nil {
			t.Errorf("a reference disagrees with itself: %v", err)
		}
		if mean := Compare(reference.Answers, valid.Answers).Mean; math.IsNaN(mean) {
			t.Error("the mean is not a number, which no tolerance would catch")
		}
	})
}
