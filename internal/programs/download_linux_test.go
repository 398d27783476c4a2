package programs

import (
	"context"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// large is a program of 4 MiB whose halves differ.
var (
	large     = strings.Repeat("a", 2<<20) + strings.Repeat("b", 2<<20)
	largeTool = oneProgram("large-1", "large", "large=1",
		asset{url: "https://maker.example/large", sums: "{url}.sums", to: "bin/large"})
)

// breakingSite serves large. Its first answer is firstPart, and then silence.
type breakingSite struct {
	site
	firstPart    string
	ignoreRanges bool

	broke atomic.Bool
	// resumedAt is the Range header of the request after the break.
	resumedAt atomic.Pointer[string]
}

func newBreakingSite(firstPart string) *breakingSite {
	s := &breakingSite{site: site{}, firstPart: firstPart}
	s.publish("maker.example/large", large, "large.sums", "SUM")
	return s
}

func (s *breakingSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/large" {
		s.site.ServeHTTP(w, r)
		return
	}
	if s.broke.CompareAndSwap(false, true) {
		w.Header().Set("Content-Length", strconv.Itoa(len(s.firstPart)+2<<20))
		_, _ = io.WriteString(w, s.firstPart)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		return
	}
	s.resumedAt.CompareAndSwap(nil, new(r.Header.Get("Range")))
	if s.ignoreRanges {
		r.Header.Del("Range")
	}
	s.site.ServeHTTP(w, r)
}

func TestAnInterruptedDownloadResumes(t *testing.T) {
	set(t, &progressPeriod, 10*time.Millisecond)
	for name, c := range map[string]struct {
		firstPart    string
		ignoreRanges bool
	}{
		"where it stopped":                     {firstPart: large[:2<<20]},
		"from a server that knows no ranges":   {firstPart: large[:2<<20], ignoreRanges: true},
		"after wrong bytes":                    {firstPart: large[2<<20:]},
		"after more bytes than the file holds": {firstPart: large + large},
	} {
		t.Run(name, func(t *testing.T) {
			g, s := NewWithT(t), newBreakingSite(c.firstPart)
			s.ignoreRanges = c.ignoreRanges
			serve(t, s)
			ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
			defer interrupt()
			arrived := len(c.firstPart) >> 20
			stuck := "large-1: downloaded " + strconv.Itoa(arrived) + " of " + strconv.Itoa(arrived+2) + " MiB, about "
			g.Expect(Install(ctx, func(line string) {
				if strings.HasPrefix(line, stuck) {
					interrupt()
				}
			}, largeTool)).To(MatchError(context.Canceled))
			g.Expect(largeTool.Installed()).To(BeFalse())

			_, lines := installed(t, largeTool)
			g.Expect(lines[0]).To(Equal("large-1: resuming its installation"))
			g.Expect(s.resumedAt.Load()).To(HaveValue(Equal("bytes=" + strconv.Itoa(len(c.firstPart)) + "-")))
			dir, _ := largeTool.Dir()
			content, err := os.ReadFile(dir + "/bin/large")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(string(content) == large).To(BeTrue(), "the installed program differs from the published one")
		})
	}
}

func TestADownloadThatStallsIsAskedForAgain(t *testing.T) {
	set(t, &stallLimit, time.Second)
	g, s := NewWithT(t), newBreakingSite("a")
	serve(t, s)
	g.Expect(Install(t.Context(), quiet, largeTool)).To(Succeed())
	g.Expect(s.resumedAt.Load()).To(HaveValue(Equal("bytes=1-")))
}

func TestADownloadThatBringsNothingEnds(t *testing.T) {
	set(t, &stallLimit, time.Second)
	serve(t, newBreakingSite(""))
	NewWithT(t).Expect(Install(t.Context(), quiet, largeTool)).To(MatchError(ContainSubstring("nothing arrived for 1s")))
}
