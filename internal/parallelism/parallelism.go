// Package parallelism reads and writes the flags with which an engine spreads a model over devices.
package parallelism

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Spellings are the names that one family of engines has for each flag.
type Spellings struct {
	Tensor   []string `json:"tensor"`
	Pipeline []string `json:"pipeline,omitempty"`
	Data     []string `json:"data,omitempty"`
}

// Flag is one of the flags as the arguments spell it. The zero Flag is absent.
type Flag struct {
	Name  string
	Value int
}

// Size is the flag's value, or the engines' default of 1.
func (f Flag) Size() int { return cmp.Or(f.Value, 1) }

func (f Flag) String() string { return fmt.Sprintf("%s=%d", f.Name, f.Value) }

// Flags are the kinds of parallelism that an engine is told to use.
type Flags struct{ Tensor, Pipeline, Data Flag }

// Parse finds the flags among an engine's arguments. Of a flag that is repeated, the last counts.
func (s Spellings) Parse(args []string) Flags {
	return Flags{Tensor: last(args, s.Tensor), Pipeline: last(args, s.Pipeline), Data: last(args, s.Data)}
}

// Devices is how many the engine uses.
func (f Flags) Devices() int { return f.Tensor.Size() * f.Pipeline.Size() * f.Data.Size() }

// Given lists the flags that the arguments have.
func (f Flags) Given() (given []string) {
	for _, flag := range []Flag{f.Tensor, f.Pipeline, f.Data} {
		if flag.Name != "" {
			given = append(given, flag.String())
		}
	}
	return given
}

// TensorArgument asks for that much tensor parallelism, in the first spelling.
func (s Spellings) TensorArgument(size int) string { return Flag{s.Tensor[0], size}.String() }

// WithoutTensor returns the arguments without any flag for tensor parallelism, and without its value.
func (s Spellings) WithoutTensor(args []string) (rest []string) {
	for i := 0; i < len(args); i++ {
		name, _, joined := split(args[i])
		switch {
		case !spells(s.Tensor, name):
			rest = append(rest, args[i])
		case !joined:
			i++ // the value is the next argument
		}
	}
	return rest
}

func last(args, spellings []string) (found Flag) {
	for i, arg := range args {
		name, value, joined := split(arg)
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		size, err := strconv.ParseUint(value, 10, 16)
		if err == nil && spells(spellings, name) {
			found = Flag{name, int(size)}
		}
	}
	return found
}

func spells(spellings []string, name string) bool {
	return slices.ContainsFunc(spellings, func(spelling string) bool {
		return strings.ReplaceAll(spelling, "_", "-") == name
	})
}

// split reads an underscore in a flag's name as a dash, as vLLM does.
func split(arg string) (name, value string, joined bool) {
	name, value, joined = strings.Cut(arg, "=")
	return strings.ReplaceAll(name, "_", "-"), value, joined
}
