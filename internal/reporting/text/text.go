// Package text keeps what a cluster, a model or a user wrote as text, in a terminal and in Markdown.
package text

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// Lines spells out, as \x1b or \u202e, every byte that is not UTF-8 and every character that could steer a terminal,
// reorder text or break XML. It keeps line feeds and tabs.
func Lines(s string) string {
	var b strings.Builder
	s = strings.ReplaceAll(s, "\r\n", "\n")
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n' || r == '\t':
			b.WriteRune(r)
		case size == 1 && (r == utf8.RuneError || unicode.IsControl(r)):
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// Line is Lines on one line.
func Line(s string) string { return strings.Join(strings.Fields(Lines(s)), " ") }

// Markdown is Line with every character escaped that Markdown could read as markup inside a line.
func Markdown(s string) string {
	var b strings.Builder
	for _, r := range Line(s) {
		if strings.ContainsRune("\\`*_[]<>|&~#$", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// Fenced returns s as a Markdown code block that nothing in s can close.
func Fenced(s string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += fence
	}
	return fence + "\n" + Lines(s) + "\n" + fence + "\n"
}

// Table is a header and rows of raw text.
type Table struct {
	Header []string
	Rows   [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// cellWidth is where a terminal cell wraps: wide enough for a SHA-256 digest with its prefix.
const cellWidth = 74

// WriteTerminal draws the table with borders.
func (t Table) WriteTerminal(w io.Writer) error {
	return t.writeFolded(w, slices.Repeat([]int{cellWidth}, len(t.Header)))
}

// WriteMarkdown writes the table in GitHub's syntax.
func (t Table) WriteMarkdown(w io.Writer) error {
	return t.write(w, Markdown, tablewriter.WithRenderer(renderer.NewMarkdown()), tablewriter.WithRowAutoWrap(tw.WrapNone))
}

func (t Table) write(w io.Writer, escape func(string) string, options ...tablewriter.Option) error {
	table := tablewriter.NewTable(w, append(options,
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAlignment(tw.AlignLeft),
		tablewriter.WithRowAlignment(tw.AlignLeft))...)
	table.Header(t.Header)
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = escape(cell)
		}
		if err := table.Append(cells); err != nil {
			return err
		}
	}
	return table.Render()
}

// YesNo spells a flag.
func YesNo(flag bool) string {
	if flag {
		return "yes"
	}
	return "no"
}
