package evidence

import (
	"os"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/harness/redact"
)

// A limit on the size of files stands in for a full disk, which a test cannot make without being root.
func TestAFolderWithNoRoomIsRefusedAtTheStart(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	var usual syscall.Rlimit
	g.Expect(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual)).To(Succeed())
	g.Expect(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max})).To(Succeed())
	_, err := New(dir, redact.New())
	g.Expect(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)).To(Succeed())

	g.Expect(err).To(MatchError("the folder " + dir + " cannot take 8 MiB for the report: file too large; " +
		"free some space, or choose another -out"))
	g.Expect(os.ReadDir(dir)).To(BeEmpty(), "the same -out must work once there is room")
}
