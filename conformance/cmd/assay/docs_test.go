package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// documentedCall is `assay WORDS` in backquotes or at the start of a line, up to a comment or the shell's next command.
var documentedCall = regexp.MustCompile("(?m)(?:`|^ *|bin/)assay ([a-z][^`#|&;\n]*)")

func TestEveryCommandAndFlagInTheDocsExists(t *testing.T) {
	top, _ := filepath.Glob("../../../*.md")
	pages, _ := filepath.Glob("../../../docs/*.md")
	inFolders, _ := filepath.Glob("../../../docs/*/*.md")
	calls := 0
	for _, page := range slices.Concat(top, pages, inFolders) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, call := range documentedCall.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\\\n", " "), -1) {
			calls++
			cmd, args, err := newRootCommand().Find(strings.Fields(call[1]))
			if err != nil {
				t.Errorf("%s: %v", page, err)
				continue
			}
			cmd.InitDefaultHelpFlag()
			for _, arg := range args {
				name, _, _ := strings.Cut(strings.Trim(arg, "[]"), "=")
				if strings.HasPrefix(name, "-") && cmd.Flag(strings.TrimPrefix(name, "--")) == nil {
					t.Errorf("%s: %s has no flag %s", page, cmd.CommandPath(), name)
				}
			}
		}
	}
	if calls < 30 {
		t.Errorf("found only %d calls", calls)
	}
}
