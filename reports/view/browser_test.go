package view_test

import (
	"cmp"
	"context"
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

// inspector shows each report in frames of both colour schemes, and writes what it measures into its own body.
const inspector = `<!doctype html><pre id="out"></pre>
<iframe name="light" src="/good/report.html" style="width:1200px;height:800px;color-scheme:light"></iframe>
<iframe name="dark" src="/good/report.html" style="width:1200px;height:800px;color-scheme:dark"></iframe>
<iframe name="phone" src="/good/report.html" style="width:390px;height:800px"></iframe>
<iframe name="hostile" src="/hostile/report.html" style="width:1200px;height:800px"></iframe>
<iframe name="failed" src="/failed/report.html" style="width:390px;height:800px;color-scheme:dark"></iframe>
<script>
const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3).map(v => v / 255)
  .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
		.reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0);
const background = e => {
  const colour = getComputedStyle(e).backgroundColor;
  return colour == "rgba(0, 0, 0, 0)" ? background(e.parentElement) : luminance(colour);
};
const contrast = e => {
  const a = luminance(getComputedStyle(e).color) + 0.05, b = background(e) + 0.05;
  return Math.max(a / b, b / a);
};
const status = url => { const r = new XMLHttpRequest(); r.open("GET", url, false); r.send(); return r.status; };
onload = () => {
  const seen = {};
  for (const frame of document.querySelectorAll("iframe")) {
    const d = frame.contentDocument, all = selector => [...d.querySelectorAll(selector)];
    const links = [...new Set(all("a").map(a => a.href))];
    seen[frame.name] = {
      Dark: background(d.body) < 0.1,
      Contrast: Math.min(...all("body *").filter(e => e.textContent).map(contrast)),
      Overflows: d.documentElement.scrollWidth > d.documentElement.clientWidth,
      Active: all("script, img, link, iframe").length +
			frame.contentWindow.performance.getEntriesByType("resource").length,
      ClaimTop: d.querySelector("h1").getBoundingClientRect().top,
      SubjectBottom: d.querySelector(".subject").getBoundingClientRect().bottom,
      FiguresTop: d.querySelector("#figures").getBoundingClientRect().top,
      CardTop: d.querySelector(".card")?.getBoundingClientRect().top,
      CardLinks: all(".card a").filter(a => a.getBoundingClientRect().height > 0).length,
      ChartHeight: d.querySelector("#replicas").getBBox().height,
      Marks: all(".chart .mark").filter(mark => mark.getBBox().height > 0 && mark.querySelector("title")).length,
      Bars: all(".bar").map(bar => bar.getBoundingClientRect().width),
      Links: links.length,
      Broken: links.filter(url => !url.startsWith(location.origin) || status(url) != 200),
    };
  }
  out.textContent = JSON.stringify(seen);
};
</script>`

func TestThePageInChromium(t *testing.T) {
	chromium, err := programs.Find("chromium")
	sample.Must(t, err)
	key, dir := sample.Key(t), t.TempDir()
	failed := sample.Measured()
	failed.Record(reports.Check{ID: reports.CheckScaleDrain, Status: reports.StatusFailed, Message: "qwen-0 stopped"})
	pages := map[string]*reports.Report{"good": sample.Measured(), "hostile": sample.WithHostileText(), "failed": failed}
	for name, r := range pages {
		sample.Write(t, filepath.Join(dir, name, sample.Log), "log")
		sample.Write(t, filepath.Join(dir, name, "evidence", `odd #?%"<b>.txt`), "odd")
		sample.Must(t, view.Finish(filepath.Join(dir, name), r, key))
	}
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(dir)))
	mux.HandleFunc("/inspect", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, inspector) })
	server := httptest.NewServer(mux)
	defer server.Close()

	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	// The sandbox needs privileges that containers lack. No host name resolves, so the browser stays on loopback.
	dom, err := programs.Output(exec.CommandContext(ctx, chromium, "--headless", "--no-sandbox", "--disable-gpu",
		"--disable-dev-shm-usage", "--disable-background-networking", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+t.TempDir(), "--dump-dom",
		server.URL+"/inspect"))
	sample.Must(t, err)
	out := regexp.MustCompile(`<pre id="out">(.+)</pre>`).FindSubmatch(dom)
	if out == nil {
		t.Fatalf("the inspector measured nothing:\n%s", dom)
	}
	var seen map[string]struct {
		Dark, Overflows                 bool
		Contrast, ClaimTop, ChartHeight float64
		Active, Links, Marks, CardLinks int
		SubjectBottom                   float64
		FiguresTop, CardTop             float64
		Bars                            []float64
		Broken                          []string
	}
	sample.Must(t, json.Unmarshal([]byte(html.UnescapeString(string(out[1]))), &seen))
	for _, name := range []string{"light", "dark", "phone", "hostile", "failed"} {
		page := seen[name]
		opensWith := cmp.Or(page.CardTop, page.FiguresTop)
		for expectation, holds := range map[string]bool{
			"follow the colour scheme":              page.Dark == (name == "dark" || name == "failed"),
			"have a contrast of 4.5 or more":        page.Contrast >= 4.5,
			"fit its window":                        !page.Overflows,
			"run and load nothing":                  page.Active == 0,
			"start with the claim":                  page.ClaimTop > 0 && page.ClaimTop < 300,
			"say at once what was tested":           page.SubjectBottom > 0 && page.SubjectBottom < 800,
			"show a failure, or else figures, next": opensWith < 500 && opensWith <= page.FiguresTop || name == "hostile",
			"link a failure to its pod's log":       (page.CardLinks == 1) == (name == "failed"),
			"draw the replicas":                     page.ChartHeight > 50,
			"draw each reading in two panels":       page.Marks >= 2*len(sample.Simulated().Observations.DeviceReadings),
			"draw the longest phase widest":         len(page.Bars) == 5 && page.Bars[2] > 2*page.Bars[0],
			"link to exactly its own evidence":      page.Links == 2 && len(page.Broken) == 0,
		} {
			if !holds {
				t.Errorf("the %s page should %s: %+v", name, expectation, page)
			}
		}
	}
}
