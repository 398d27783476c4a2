package main

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestTheHelpListsEachOptionOfARunOnce(t *testing.T) {
	cmd := newRunCommand()
	usage := cmd.UsageString()
	_, listed, _ := strings.Cut(usage, optionGroups[0].title)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if n := strings.Count(listed, "  --"+flag.Name+" "); n != 1 {
			t.Errorf("--%s is listed %d times in\n%s", flag.Name, n, usage)
		}
	})
}
