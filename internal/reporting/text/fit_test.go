package text

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

func TestAFittedDocumentFitsAndLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"x", "x,", "x/", "x ", "昇腾", "\x1b[2J", "\n", strings.Repeat("x", 90)}
	words := func() string {
		var b strings.Builder
		for range random.IntN(40) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 50 {
		note, cells := words(), []string{words(), words(), words(), words()}
		table := Table{Header: []string{"Item", "Before", "After", "Change"}, Rows: [][]string{cells}}
		var out strings.Builder
		err := Document{Notes: []string{note}, Sections: []Section{{"Title", table}}}.WriteFitted(&out)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.SplitSeq(out.String(), "\n") {
			if twwidth.Width(line) > PageWidth || strings.Contains(line, "\x1b") {
				t.Fatalf("the line %q is too wide, or not escaped", line)
			}
		}
		given := Line(note + strings.Join(cells, ""))
		for _, letter := range []string{"x", "腾", "J"} {
			if strings.Count(out.String(), letter) != strings.Count(given, letter) {
				t.Fatalf("some %q is lost from\n%s", letter, out.String())
			}
		}
	}
}

func TestFoldPrefersSpacesAndThenMarks(t *testing.T) {
	if got := fold("a=1,b=2,c=3 and some 0123456789ab", 9); got != "a=1,b=2,\nc=3 and\nsome\n012345678\n9ab" {
		t.Errorf("got %q", got)
	}
}

func TestATerminalTableKeepsADigestWholeAndAllOfALongMessage(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	table := Table{Header: []string{"Observed"}}
	table.Add(strings.Repeat("xyz ", 1000) + digest + " " + strings.Repeat("q", 1000))
	var out strings.Builder
	if err := table.WriteTerminal(&out); err != nil {
		t.Fatal(err)
	}
	got := out.String()
	if !strings.Contains(got, digest) || strings.Count(got, "xyz") != 1000 || strings.Count(got, "q") != 1000 {
		t.Errorf("some text is lost or broken:\n%s", got)
	}
	for line := range strings.SplitSeq(got, "\n") {
		if twwidth.Width(line) > cellWidth+4 {
			t.Fatalf("the line %q is too wide", line)
		}
	}
}

// The rate must be about the same at each size.
func BenchmarkLongCell(b *testing.B) {
	for _, piece := range []string{"word ", "x", "昇腾", "\u200b"} {
		for _, kB := range []int{102, 204, 408, 816} {
			table := Table{Header: []string{"Observed"}}
			table.Add(strings.Repeat(piece, kB*1000/len(piece)))
			b.Run(fmt.Sprintf("%+q/%dkB", piece, kB), func(b *testing.B) {
				b.SetBytes(int64(kB) * 1000)
				for b.Loop() {
					_ = table.WriteTerminal(io.Discard)
				}
			})
		}
	}
}
