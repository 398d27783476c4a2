package config

import (
	"flag"
	"regexp"
	"strings"
)

// Arguments spells the options that are set as flags with the given dashes, quoted for a POSIX shell.
func (o Options) Arguments(dashes string) string {
	var words []string
	add := func(name, value string) { words = append(words, dashes+name+"="+ShellQuote(value)) }
	unset := new(Options).FlagSet()
	o.FlagSet().VisitAll(func(option *flag.Flag) {
		repeated, isList := option.Value.(*list)
		switch {
		case isList:
			for _, value := range *repeated {
				add(option.Name, value)
			}
		case option.Value.String() != unset.Lookup(option.Name).Value.String():
			add(option.Name, option.Value.String())
		}
	})
	return strings.Join(words, " ")
}

// Command is the assay command that has these options.
func (o Options) Command() string { return "assay run " + o.Arguments("--") }

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ShellQuote makes word one word of a POSIX shell, whatever it holds.
func ShellQuote(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
