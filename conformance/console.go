package conformance

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/assay-project/assay/conformance/internal/redact"
	"github.com/assay-project/assay/reports"
)

// console tells the user what a run does. It is safe for concurrent use.
type console struct {
	// redactor learns every secret of the run, and also guards its evidence.
	redactor *redact.Redactor
	began    time.Time

	mu  sync.Mutex // guards out
	out io.Writer
}

func newConsole(out io.Writer) *console {
	return &console{out: out, redactor: redact.New(), began: time.Now()}
}

// say prints one line. It may quote the cluster, so no secret and no terminal escape gets through.
func (c *console) say(line string) {
	line = printable(c.redactor.String(line))
	elapsed := time.Since(c.began)
	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Fprintf(c.out, "%2d:%02d %s\n", int(elapsed.Minutes()), int(elapsed.Seconds())%60, line)
}

func (c *console) summarise(result *Result, key *reports.SigningKey) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Fprintln(c.out)
	if err := reports.WriteSummary(c.out, result.Report); err != nil {
		return err
	}
	_, err := fmt.Fprintf(c.out, "\nReport: %s\nVerify: assay verify %s --key %s\n",
		filepath.Join(result.Dir, reports.HTMLFile), shellQuote(result.Dir), shellQuote(cmp.Or(key.PublicPath(), "PUBLIC_KEY")))
	return err
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
