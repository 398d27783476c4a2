package conformance

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
)

// command reproduces a run in a POSIX shell. Where the report goes, and who signs it, are the reader's to choose.
func (o Options) command() string {
	o.Out, o.Key, o.Workarounds = "", "", nil
	return "assay run " + strings.Join(o.arguments("--"), " ")
}

// arguments spells the options that are set as flags, quoted for a POSIX shell.
func (o Options) arguments(dashes string) (words []string) {
	unset := new(Options).flagSet()
	o.flagSet().VisitAll(func(option *flag.Flag) {
		if value := option.Value.String(); value != unset.Lookup(option.Name).Value.String() {
			words = append(words, fmt.Sprintf("%s%s=%s", dashes, option.Name, shellQuote(value)))
		}
	})
	return words
}

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellQuote(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
