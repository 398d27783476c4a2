package accuracy

import (
	"fmt"
	"strings"
)

// What is asked of an engine. These and the prompts are fixed for a version of the reference's format, and the
// tolerances were measured with them.
const (
	stepsPerPrompt = 12
	topTokens      = 5
)

// prompts are unfinished texts of several kinds. They are in ASCII, whose tokens all engines spell alike.
// None has a digit after a blank line, which the tokenizers of vLLM and llama.cpp split differently.
var prompts = []string{
	"The old harbour was quiet that morning, and the fishermen",
	"Photosynthesis is the process by which",
	"To make a simple tomato soup, first",
	"def count_words(text):\n    \"\"\"Return how often each word occurs.\"\"\"\n",
	"The three largest planets of the solar system are",
	"Dear Ms. Okafor,\n\nThank you for your letter of 3 March. We",
	"A train travels 120 kilometres in two hours. To find its average speed, we",
	"SELECT name, total FROM orders WHERE",
	"When the Roman Empire fell, the towns of western Europe",
	"The main difference between a virus and a bacterium is that",
	"She opened the wooden box and found",
	"Les enfants jouent dans le jardin pendant que",
	"Before you replace the battery of a laptop, make sure that",
	"Inflation rises when central banks",
	"{\"city\": \"Lisbon\", \"country\": \"Portugal\", \"",
	"Question: Why is the sky blue?\nAnswer: The sky is blue because",
	"In the second half of the match, the home team",
	"Here are four tips for sleeping better. First,",
	"#include <stdio.h>\n\nint main(void) {\n    for (int i = 0;",
	logbook(),
}

// logbook is a prompt of a few hundred tokens, which spans several blocks of an engine's cache.
func logbook() string {
	skies := []string{"clear", "grey", "stormy", "hazy", "bright"}
	winds := []string{"north", "east", "south", "west"}
	var text strings.Builder
	for day := 1; day <= 14; day++ {
		fmt.Fprintf(&text, "On day %d the sky was %s, the wind came from the %s, and %d ships passed.\n",
			day, skies[day%len(skies)], winds[day%len(winds)], day*7%11+2)
	}
	return text.String() + "Looking back over these two weeks, the keeper of the lighthouse"
}
