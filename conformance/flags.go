package conformance

import (
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-project/assay/conformance/internal/run/config"
)

// Flags are the command-line form of [Options], for `go test` and `assay run` alike.
// The flag -config names a YAML file of the same options; flags that are set win.
type Flags struct {
	// file is nil unless -config was given.
	file *string
	// set holds the flags that the user gave, in order.
	set []assignment
}

type assignment struct{ name, value string }

// RegisterFlags adds the flags to fs. It takes over a flag of the same name, such as the
// -kubeconfig that controller-runtime registers for itself.
func RegisterFlags(fs *flag.FlagSet) *Flags {
	f := &Flags{}
	fs.Func("config", "YAML `file` of these options; flags that are set win", func(path string) error {
		f.file = &path
		return nil
	})
	new(config.Options).FlagSet().VisitAll(func(option *flag.Flag) {
		recorder := &recordedFlag{Value: option.Value, name: option.Name, flags: f}
		if taken := fs.Lookup(option.Name); taken != nil {
			taken.Value, taken.Usage = recorder, option.Usage
			return
		}
		fs.Var(recorder, option.Name, option.Usage)
	})
	return f
}

// Given reports whether the user set any of the flags.
func (f *Flags) Given() bool { return f.file != nil || len(f.set) > 0 }

// Options returns what the file and the flags say, once the flags have been parsed.
// An empty value is an error, since that is what an unset variable of a shell or a template leaves.
func (f *Flags) Options() (options Options, err error) {
	if err := f.refuseEmpty(); err != nil {
		return options, err
	}
	fs := (*config.Options)(&options).FlagSet()
	if f.file != nil {
		given := func(name string) bool {
			return slices.ContainsFunc(f.set, func(a assignment) bool { return a.name == name })
		}
		if err := config.ApplyFile(*f.file, fs, given); err != nil {
			return options, err
		}
	}
	for _, given := range f.set {
		if err := fs.Set(given.name, given.value); err != nil {
			return options, err
		}
	}
	return options, nil
}

func (f *Flags) refuseEmpty() error {
	all := slices.Clone(f.set)
	if f.file != nil {
		all = append(all, assignment{"config", *f.file})
	}
	for _, given := range all {
		if strings.TrimSpace(given.value) == "" {
			return fmt.Errorf("the flag -%s is empty; give it a value, or leave it out", given.name)
		}
	}
	return nil
}

// recordedFlag remembers that it was set, which a FlagSet does not once cobra has adopted it.
type recordedFlag struct {
	flag.Value
	name  string
	flags *Flags
}

func (r *recordedFlag) Set(value string) error {
	r.flags.set = append(r.flags.set, assignment{r.name, value})
	return r.Value.Set(value)
}

func (r *recordedFlag) String() string {
	if r.Value == nil || r.Value.String() == "0" || r.Value.String() == "0s" {
		return ""
	}
	return r.Value.String()
}

func (r *recordedFlag) IsBoolFlag() bool {
	_, ok := r.Value.(interface{ IsBoolFlag() bool })
	return ok
}
