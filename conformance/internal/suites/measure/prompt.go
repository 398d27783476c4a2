package measure

import (
	"math/rand/v2"
	"strings"
)

// The size of each measured request. It fits a small context, and a CPU answers it within seconds.
const (
	promptWords  = 64
	outputTokens = 64
)

// vocabulary has words so common that tokenizers take each for one token, which keeps all prompts of one length.
var vocabulary = strings.Fields(`
	time year day night morning world life hand eye head heart home house room door window
	road city town river water fire light air land field tree stone star sun sea ship
	book story word name letter song voice friend family child mother father king school game horse
	old new long great small high young white black red green cold dark deep open strong`)

// newPrompt differs at each call, and from run to run. An engine that had seen a prompt would take it from its cache,
// and its time to the first token would leave out the reading.
func newPrompt() string {
	words := make([]string, promptWords)
	for i := range words {
		words[i] = vocabulary[rand.IntN(len(vocabulary))]
	}
	return strings.Join(words, " ") + "\n\nWrite a long story that uses these words."
}
