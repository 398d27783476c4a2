package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
)

func TestTarUnpacksWhatIsExported(t *testing.T) {
	g, from, to := NewWithT(t), t.TempDir(), t.TempDir()
	const log, content = "run 1/evidence/engine.log", "\x00\xff\r\n"
	g.Expect(os.CopyFS(from, fstest.MapFS{log: {Data: []byte(content)}})).To(Succeed())

	var stream bytes.Buffer
	g.Expect(run([]string{"tar", from}, &stream)).To(Succeed())
	unpack := exec.Command("tar", "-xf", "-", "-C", to)
	unpack.Stdin = &stream
	g.Expect(unpack.Run()).To(Succeed())
	g.Expect(os.ReadFile(filepath.Join(to, log))).To(BeEquivalentTo(content))

	g.Expect(run([]string{"tar", filepath.Join(from, "missing")}, &stream)).
		To(MatchError(ContainSubstring("the Job's log")))
}
