// Package accuracy records what probabilities an engine gives to the next token, for a fixed set of prompts, and
// compares two such recordings. docs/validate/accuracy.md has the method, and the data behind the tolerances.
package accuracy
