package runner

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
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
	text := strings.TrimLeft(line, " ")
	indent := line[:len(line)-len(text)]
	text = prose.Printable(c.redactor.ForConsole(text))
	elapsed := time.Since(c.began)

	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Fprintf(c.out, "%2d:%02d %s%s\n", int(elapsed.Minutes()), int(elapsed.Seconds())%60, indent, text)
}

// summarise is the last that a run prints. rerun may be empty.
func (c *console) summarise(outcome *Outcome, publicKey, rerun string) error {
	out := c.lastWords()
	if err := view.WriteSummary(out, outcome.Report, outcome.Dir); err != nil {
		return err
	}
	lines := []string{
		"",
		"Report: " + filepath.Join(outcome.Dir, reports.HTMLFile),
		"Verify: assay verify " + config.ShellQuote(outcome.Dir) + " --key " + config.ShellQuote(publicKey),
	}
	if rerun != "" {
		lines = append(lines, rerun)
	}
	_, err := fmt.Fprintln(out, strings.Join(lines, "\n"))
	return err
}

// summariseUnsigned prints the results of a run whose report could not be written. Such a run does not pass.
func (c *console) summariseUnsigned(report *reports.Report, cause error) {
	report.Run.Error = c.redactor.ForConsole("no report could be written: " + cause.Error())
	report.Claim = reports.ComputeClaim(report)
	_ = view.WriteSummary(c.lastWords(), report, "") // the caller has a worse error to return
}

// lastWords returns the output, and silences say: work that the run gave up on must not write there later.
func (c *console) lastWords() io.Writer {
	c.mu.Lock()
	defer c.mu.Unlock()
	out := c.out
	c.out = io.Discard
	fmt.Fprintln(out)
	return out
}
