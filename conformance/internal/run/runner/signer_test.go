package runner

import (
	"context"
	"crypto"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/kms"
	"github.com/sigstore/sigstore/pkg/signature/kms/fake"

	"github.com/assay-project/assay/conformance/check"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/target"
	"github.com/assay-project/assay/reports"
)

// faultyKMS is a KMS in memory that does something else after it has signed a number of times.
type faultyKMS struct {
	kms.SignerVerifier
	left  atomic.Int32
	fault func() error
}

func (k *faultyKMS) SignMessage(message io.Reader, options ...signature.SignOption) ([]byte, error) {
	if k.left.Add(-1) < 0 {
		return nil, k.fault()
	}
	return k.SignerVerifier.SignMessage(message, options...)
}

// runWithKMS prepares a run of the rendering level, with one more check, whose KMS gives only so many signatures.
func runWithKMS(t *testing.T, signatures int32, fault func() error, work func()) (*Run, *strings.Builder) {
	g := NewWithT(t)
	working, err := fake.LoadSignerVerifier(t.Context(), crypto.SHA256)
	g.Expect(err).NotTo(HaveOccurred())
	service := &faultyKMS{SignerVerifier: working, fault: fault}
	service.left.Store(signatures)
	provide := func(context.Context, string, crypto.Hash, ...signature.RPCOption) (kms.SignerVerifier, error) {
		return service, nil
	}
	kms.AddProvider("faulty://", provide)

	own := check.Check{ID: "acme.works", Level: reports.LevelRendering}
	own.Run = func(context.Context, *check.T) (string, error) {
		work()
		return "fine", nil
	}
	options := config.Options{Device: "ascend", Out: t.TempDir(), Key: "faulty://key", Checks: []check.Check{own}}
	c, err := config.Parse(options, nil)
	g.Expect(err).NotTo(HaveOccurred())
	at, err := target.Choose(t.Context(), c)
	g.Expect(err).NotTo(HaveOccurred())
	output := &strings.Builder{}
	return New(c, at, output, config.Options.Command), output
}

func verifiedWith(g *WithT, dir, ref string) *reports.Verified {
	key, err := reports.LoadPublicKey(ref)
	g.Expect(err).NotTo(HaveOccurred())
	verified, err := reports.Verify(dir, key)
	g.Expect(err).NotTo(HaveOccurred())
	return verified
}

func denied() error { return errors.New("permission denied") }

func TestAKMSThatCannotSignIsFoundBeforeTheFirstCheck(t *testing.T) {
	run, _ := runWithKMS(t, 0, denied, func() { t.Error("a check ran") })
	_, err := run.All(t.Context())
	NewWithT(t).Expect(err).To(MatchError("signing key faulty://key: the KMS did not sign: permission denied"))
}

func TestAKMSSignsTheReport(t *testing.T) {
	g := NewWithT(t)
	run, output := runWithKMS(t, 2, denied, func() {})
	outcome, err := run.All(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outcome.Failure).NotTo(HaveOccurred())
	g.Expect(verifiedWith(g, outcome.Dir, "faulty://key").Passed()).To(BeTrue())
	g.Expect(output.String()).To(MatchRegexp(`Verify: assay verify \S+ --key '?faulty://key`))
}

func TestAKMSThatFailsAtTheEndLosesNothing(t *testing.T) {
	for want, fault := range map[string]func() error{
		"permission denied":                denied,
		"no answer came: the limit is 15s": func() error { time.Sleep(time.Minute); return nil },
		"its answer cannot be read":        func() error { panic("nil") },
		"was the key rotated?":             func() error { return nil },
	} {
		synctest.Test(t, func(t *testing.T) {
			g := NewWithT(t)
			defer time.Sleep(time.Hour)
			run, _ := runWithKMS(t, 1, fault, func() {})
			outcome, err := run.All(t.Context())
			g.Expect(err).NotTo(HaveOccurred())
			kept := verifiedWith(g, outcome.Dir, filepath.Join(outcome.Dir, reports.StandInKeyFile))
			g.Expect(kept.Passed()).To(BeTrue())
			g.Expect(outcome.Failure).To(MatchError(ContainSubstring(want)))
			g.Expect(outcome.Failure).To(MatchError(HaveSuffix("--signed-by " + kept.Signer.Fingerprint())))
		})
	}
}

func TestAnInterruptedRunHasAReportWithinTenSecondsThoughItsKMSHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		defer time.Sleep(time.Hour)
		ctx, interrupt := context.WithCancel(t.Context())
		hang := func() error { time.Sleep(time.Minute); return nil }
		run, _ := runWithKMS(t, 1, hang, interrupt)
		began := time.Now()
		outcome, err := run.All(ctx)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(time.Since(began)).To(BeNumerically("<", 10*time.Second))
		kept := verifiedWith(g, outcome.Dir, filepath.Join(outcome.Dir, reports.StandInKeyFile))
		g.Expect(kept.Run.Interrupted).To(BeTrue())
	})
}
