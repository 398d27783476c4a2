package text

import (
	"io"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/tw"
)

// PageWidth is the most columns that a line of [Document.WriteFitted] takes.
const PageWidth = 120

// WriteFitted prints the document for a terminal of PageWidth columns. It cuts nothing off: a cell or a note that is
// too wide goes on in the next line, even within a word.
func (d Document) WriteFitted(w io.Writer) error {
	line := func(s string) string { return fold(Line(s), PageWidth) }
	return d.write(w, line, "%s\n", "%s\n", Table.writeFitted)
}

func (t Table) writeFitted(w io.Writer) error { return t.writeFolded(w, t.fittedWidths()) }

// writeFolded breaks the cells into lines itself: the time of tablewriter's own wrapping grows with the square of a
// cell's length.
func (t Table) writeFolded(w io.Writer, widths []int) error {
	folded := Table{Header: t.Header}
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = fold(Line(cell), widths[i])
		}
		folded.Add(cells...)
	}
	return folded.write(w, func(escaped string) string { return escaped }, tablewriter.WithRowAutoWrap(tw.WrapNone))
}

// fittedWidths narrows the widest column, again and again, until the table fits.
func (t Table) fittedWidths() []int {
	widths := make([]int, len(t.Header))
	for _, row := range slices.Concat([][]string{t.Header}, t.Rows) {
		for i, cell := range row {
			widths[i] = max(widths[i], min(twwidth.WidthNoCache(Line(cell)), PageWidth))
		}
	}
	total := 1 + 3*len(widths) // the borders and the padding
	for _, width := range widths {
		total += width
	}
	for ; total > PageWidth; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

// fold breaks s into lines of at most width columns: at a space, or else after a comma or a slash, or else anywhere.
func fold(s string, width int) string {
	var lines []string
	for {
		head := prefixOfWidth(s, width)
		if head == s {
			return strings.Join(append(lines, s), "\n")
		}
		space := strings.LastIndexByte(s[:len(head)+1], ' ')
		mark := strings.LastIndexAny(head, ",/")
		switch {
		case space > 0:
			head = head[:space]
		case mark > 0:
			head = head[:mark+1]
		}
		lines = append(lines, head)
		s = strings.TrimPrefix(s[len(head):], " ")
	}
}

// prefixOfWidth keeps the first character, however wide it is.
func prefixOfWidth(s string, width int) string {
	for i, r := range s {
		width -= twwidth.Width(string(r))
		if width < 0 && i > 0 {
			return s[:i]
		}
	}
	return s
}
