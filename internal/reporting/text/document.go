package text

import (
	"fmt"
	"io"
	"strings"
)

// Document is notes, which come first, and titled tables. All of it is raw text.
type Document struct {
	Notes    []string
	Sections []Section
}

// Section is shown only if its table has rows.
type Section struct {
	Title string
	Table Table
}

// WriteMarkdown prints the document in GitHub's syntax.
func (d Document) WriteMarkdown(w io.Writer) error {
	return d.write(w, Markdown, "> **%s**\n\n", "### %s\n\n", Table.WriteMarkdown)
}

func (d Document) write(
	w io.Writer, escape func(string) string, note, title string, table func(Table, io.Writer) error,
) error {
	var b strings.Builder
	for _, line := range d.Notes {
		fmt.Fprintf(&b, note, escape(line))
	}
	for _, section := range d.Sections {
		if len(section.Table.Rows) == 0 {
			continue
		}
		fmt.Fprintf(&b, title, escape(section.Title))
		if err := table(section.Table, &b); err != nil {
			return err
		}
		b.WriteString("\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}
