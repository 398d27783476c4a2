package conformance

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/suites"
)

var update = flag.Bool("update", false, "write the generated table of VALIDATION.md")

func coreChecksTable() string {
	rows := []string{"| Check | It passes when all of these hold |", "|---|---|"}
	for _, check := range suites.Describe(suites.All) {
		if check.Kind != suites.Core {
			continue
		}
		// Each condition has a row, and only the first names the check.
		row := fmt.Sprintf("| `%s` |", check.ID)
		for condition := range strings.SplitSeq(check.Summary, ". ") {
			rows = append(rows, row+" "+condition+" |")
			row = "| |"
		}
	}
	return strings.Join(rows, "\n")
}

func TestTheGeneratedTablesAreCurrent(t *testing.T) {
	const page = "VALIDATION.md"
	const marker = "<!-- The table of core checks is written by `make generate`. -->\n\n"
	stored := read(t, page)
	markedTable := regexp.MustCompile(regexp.QuoteMeta(marker) + `(\|.*\n)+`)
	if !markedTable.MatchString(stored) {
		t.Fatalf("%s has no table of core checks", page)
	}
	current := markedTable.ReplaceAllLiteralString(stored, marker+coreChecksTable()+"\n")
	if *update {
		if err := os.WriteFile(page, []byte(current), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if current != stored {
		t.Errorf("%s is out of date; run `make generate`", page)
	}
}
