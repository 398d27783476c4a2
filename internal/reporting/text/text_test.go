package text

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestEscapes(t *testing.T) {
	const raw = "昇腾 a|b\r\n\x1b[0m\xff\u202e"
	for _, c := range [][2]string{
		{Lines(raw), "昇腾 a|b\n" + `\x1b[0m\xff\u202e`},
		{Line(raw), `昇腾 a|b \x1b[0m\xff\u202e`},
		{Markdown(raw), `昇腾 a\|b \\x1b\[0m\\xff\\u202e`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func FuzzLine(f *testing.F) {
	f.Add("a\x1b\x9b\u009b\u2028\n")
	f.Fuzz(func(t *testing.T, raw string) {
		if line := Line(raw); !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
			t.Errorf("got %q", line)
		}
	})
}
