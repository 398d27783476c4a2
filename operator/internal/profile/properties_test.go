package profile_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/assay-project/assay/operator/internal/profile"
)

var resourceNames = []string{"cpu", "memory", "a.io/gpu", "hugepages-2Mi"}

type generator struct{ *rand.Rand }

// some joins a random choice of the entries into the inside of a YAML map or list.
func (r generator) some(entries ...string) string {
	return strings.Join(slices.DeleteFunc(entries, func(entry string) bool { return entry == "" || r.IntN(2) == 0 }), ", ")
}

func wrap(format, inside string) string {
	if inside == "" {
		return ""
	}
	return fmt.Sprintf(format, inside)
}

func (r generator) placement() string {
	return r.some(wrap("nodeSelector: {%s}", r.some(fmt.Sprintf("pool: p%d", r.IntN(2)), "zone: a")),
		wrap("tolerations: [%s]", r.some("{key: a}", "{key: b, operator: Exists}", "{key: c, tolerationSeconds: 5}")))
}

func (r generator) resources() string {
	list := func() string {
		return fmt.Sprintf("%s: '%d'", resourceNames[r.IntN(len(resourceNames))], 1+r.IntN(8))
	}
	return wrap("resources: {%s}", r.some("requests: {"+list()+"}", "limits: {"+list()+"}"))
}

func (r generator) profile() string {
	var identifiers []string
	for _, name := range resourceNames {
		least := 1 + r.IntN(2)
		usual := least + r.IntN(4)
		identifiers = append(identifiers, bounds(name, least, usual, usual+r.IntN(5)))
	}
	return "identifiers: [" + r.some(identifiers...) + "], " + []string{
		"scheduling: {type: Node, node: {" + r.placement() + "}}", "scheduling: {type: Queue, kueue: {localQueueName: q}}",
		"",
	}[r.IntN(3)]
}

// workload returns a workload, and a function that finds the holders of its resources.
func (r generator) workload(g Gomega) (*unstructured.Unstructured, func(*unstructured.Unstructured) []any) {
	at := func(w *unstructured.Unstructured, path ...string) any {
		found, _, _ := unstructured.NestedFieldNoCopy(w.Object, path...)
		return found
	}
	switch r.IntN(3) {
	case 0:
		return newWorkload(g, "LLMService", r.some(r.resources(), r.placement(), "future: [1]")),
			func(w *unstructured.Unstructured) []any { return []any{at(w, "spec")} }
	case 1:
		return newWorkload(g, "InferenceService", "predictor: {model: {"+r.resources()+"}, "+r.placement()+"}"),
			func(w *unstructured.Unstructured) []any { return []any{at(w, "spec", "predictor", "model")} }
	}
	pod := func() string {
		return "{" + r.some("containers: [{name: main, "+r.resources()+"}]", r.placement()) + "}"
	}
	return newWorkload(g, "LLMInferenceService", r.some("template: "+pod(), "worker: "+pod())),
		func(w *unstructured.Unstructured) []any {
			holders := make([]any, 2)
			for i, field := range []string{"template", "worker"} {
				if containers, ok := at(w, "spec", field, "containers").([]any); ok {
					holders[i] = containers[0]
				}
			}
			return holders
		}
}

// amount is 0 for a value that is not there.
func amount(holder any, list, name string) int {
	object, _ := holder.(map[string]any)
	text, _, _ := unstructured.NestedString(object, "resources", list, name)
	n, _ := strconv.Atoi(text)
	return n
}

func TestProperties(t *testing.T) {
	const cases = 600
	admitted := 0
	for seed := range uint64(cases) {
		g := NewGomega(func(message string, _ ...int) { t.Fatalf("seed %d: %s", seed, message) })
		r := generator{rand.New(rand.NewPCG(seed, 0))}
		original, holdersOf := r.workload(g)
		in, other := newInput(g, r.profile()), newInput(g, r.profile())
		input := original.DeepCopy()
		result, err := profile.Correct(input, in)
		g.Expect(input).To(Equal(original), "the input is not changed")
		if err != nil {
			continue
		}
		admitted++
		corrected := result.Workload

		g.Expect(profile.Correct(corrected, in)).To(HaveField("Workload", corrected), "a second pass changes nothing")
		g.Expect(profile.Check(corrected, in)).To(Succeed(), "what is admitted passes the second check")
		g.Expect(profile.Withdraw(corrected)).To(Equal(original), "inject then remove restores the original")
		switched, switchErr := profile.Correct(corrected, other)
		direct, directErr := profile.Correct(original, other)
		g.Expect([]any{switched, switchErr}).
			To(Equal([]any{direct, directErr}), "a switch leaves no trace of the old profile")

		for i, holder := range holdersOf(corrected) {
			if holder == nil {
				continue
			}
			for _, id := range in.Profile.Spec.Identifiers {
				chain := []int{
					id.MinCount.IntValue(), amount(holder, "requests", id.Identifier), amount(holder, "limits", id.Identifier),
					id.MaxCount.IntValue(),
				}
				g.Expect(slices.IsSorted(chain)).To(BeTrue(), "min ≤ request ≤ limit ≤ max for %s: %v", id.Identifier, chain)
			}
			for _, name := range resourceNames {
				for _, list := range []string{"requests", "limits"} {
					if own := amount(holdersOf(original)[i], list, name); own != 0 {
						g.Expect(amount(holder, list, name)).To(Equal(own), "the user's values never change")
					}
				}
			}
		}
	}
	if admitted < cases/2 || admitted == cases {
		t.Errorf("%d of %d cases were admitted; the generator should make most, but not all, admissible", admitted, cases)
	}
}
