package runner

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/reports"
)

// waitAndPass has a check say every 15 s, for four minutes, what it waits for.
func waitAndPass(c *console) {
	for range 16 {
		time.Sleep(15 * time.Second)
		c.progress("waiting")
	}
	c.sayResult(reports.Check{ID: "scale.cold", Status: reports.StatusPassed, Message: strings.Repeat("é", 200)})
}

func TestProgressStaysOnlyWhereItIsWanted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		var log, terminal, verbose strings.Builder

		quiet := newConsole(&log, false)
		waitAndPass(quiet)
		g.Expect(log.String()).
			To(MatchRegexp(`^ 0:30 waiting\n 1:30 waiting\n 3:30 waiting\n 4:00 scale.cold passed: é{94}…\n$`))
		g.Expect(strings.Count(string(quiet.progressLog()), "waiting\n")).To(Equal(16))

		onTerminal := newConsole(&terminal, false)
		onTerminal.columns = 80
		waitAndPass(onTerminal)
		g.Expect(strings.Count(terminal.String(), "\n")).To(Equal(1))
		g.Expect(terminal.String()).To(ContainSubstring("4:00 waiting" + eraseLine + " 4:00 scale.cold passed"))

		waitAndPass(newConsole(&verbose, true))
		g.Expect(strings.Count(verbose.String(), "waiting\n")).To(Equal(16))
		g.Expect(strings.Count(verbose.String(), "é")).To(Equal(200))
	})
}
