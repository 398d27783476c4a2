package runner

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

const (
	// lineWidth is how much of a check's result a quiet run shows.
	lineWidth = 114
	// Where nothing can be taken off the screen, as in CI, a run shows its progress only after a silence. Each further
	// silence of one wait is twice as long.
	firstSilence, longestSilence = 30 * time.Second, 8 * time.Minute

	eraseLine = "\r\x1b[K"
)

// console tells the user what a run does. It is safe for concurrent use.
type console struct {
	// redactor learns every secret of the run, and also guards its evidence.
	redactor *redact.Redactor
	began    time.Time
	// verbose prints all progress, and every result in full.
	verbose bool
	// columns is zero unless out is a terminal, whose last line then shows the progress.
	columns int

	mu  sync.Mutex // guards the fields below
	out io.Writer
	// log has every line of progress, for the evidence.
	log bytes.Buffer
	// showsProgress is true while the terminal's last line is one of progress.
	showsProgress bool
	// printed is when the last line that stays was printed, and silence how long progress must wait after that.
	printed time.Time
	silence time.Duration
}

func newConsole(out io.Writer, verbose bool) *console {
	c := &console{out: out, verbose: verbose, redactor: redact.New(), began: time.Now()}
	c.printed, c.silence = c.began, firstSilence
	if file, isFile := out.(*os.File); isFile && os.Getenv("TERM") != "dumb" {
		c.columns, _, _ = term.GetSize(int(file.Fd()))
	}
	return c
}

// say prints one line that stays.
func (c *console) say(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.print(c.stamped(line))
	c.silence = firstSilence
}

// sayResult prints the one line of a check. The report has all of its message.
func (c *console) sayResult(result reports.Check) {
	line := c.redactor.ForConsole(fmt.Sprintf("%s %s: %s", result.ID, result.Status, result.Message))
	if !c.verbose {
		line = prose.Shortened(line, lineWidth)
	}
	c.say(line)
}

// progress shows what the run waits for, until the next line takes its place.
func (c *console) progress(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	line = c.stamped(line)
	fmt.Fprintln(&c.log, line)
	switch {
	case c.verbose:
		c.print(line)
	case c.columns > 0:
		fmt.Fprint(c.out, eraseLine, prose.Shortened(line, c.columns-1))
		c.showsProgress = true
	case time.Since(c.printed) >= c.silence:
		c.print(line)
		c.silence = min(2*c.silence, longestSilence)
	}
}

// progressLog returns every line of progress so far.
func (c *console) progressLog() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return bytes.Clone(c.log.Bytes())
}

// stamped puts the time before a line. That may quote the cluster, so no secret and no terminal escape gets through.
func (c *console) stamped(line string) string {
	text := strings.TrimLeft(line, " ")
	indent := line[:len(line)-len(text)]
	text = prose.Printable(c.redactor.ForConsole(text))
	elapsed := time.Since(c.began)
	return fmt.Sprintf("%2d:%02d %s%s", int(elapsed.Minutes()), int(elapsed.Seconds())%60, indent, text)
}

// print needs the lock.
func (c *console) print(line string) {
	if c.showsProgress {
		fmt.Fprint(c.out, eraseLine)
	}
	fmt.Fprintln(c.out, line)
	c.showsProgress, c.printed = false, time.Now()
}

// writeSummary repeats the checks' results only in a verbose run.
func (c *console) writeSummary(out io.Writer, report *reports.Report, dir string) error {
	if c.verbose {
		return view.WriteSummary(out, report, dir)
	}
	return view.WriteVerdict(out, report, dir)
}

// summarise is the last that a run prints. rerun may be empty.
func (c *console) summarise(outcome *Outcome, publicKey, rerun string) error {
	out := c.lastWords()
	if err := c.writeSummary(out, outcome.Report, outcome.Dir); err != nil {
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
	_ = c.writeSummary(c.lastWords(), report, "") // the caller has a worse error to return
}

// lastWords returns the output, and silences say: work that the run gave up on must not write there later.
func (c *console) lastWords() io.Writer {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.print("")
	out := c.out
	c.out = io.Discard
	return out
}
