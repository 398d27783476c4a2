package runner

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"time"

	_ "github.com/sigstore/sigstore/pkg/signature/kms/hashivault" // serves hashivault:// and openbao://

	"github.com/assay-project/assay/conformance/internal/harness/evidence"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/reports"
)

// kmsGrace is how long a KMS has for each signature after an interruption.
const kmsGrace = 2 * time.Second

// signer holds the keys of a run. A report is always written with a key that cannot fail. If the run's key is in a
// KMS, that is a temporary stand-in, whose signature the KMS then replaces. So no KMS can delay or lose a report.
type signer struct {
	local *reports.SigningKey
	// remote is nil, and uri empty, unless the run's key is in a KMS.
	remote *reports.SigningKey
	uri    string
}

func loadSigner(ctx context.Context, ref string) (signer, error) {
	if !reports.IsKMSKey(ref) {
		key, err := reports.LoadSigningKey(ref)
		return signer{local: key}, err
	}
	remote, err := reports.OpenKMSKey(ctx, ref)
	if err != nil {
		return signer{}, err
	}
	standIn, err := reports.TemporarySigningKey()
	return signer{local: standIn, remote: remote, uri: ref}, err
}

// keepStandIn saves what `assay sign` needs, in case the KMS fails.
func (s signer) keepStandIn(keeper *evidence.Keeper) {
	if s.remote != nil {
		keeper.Keep(s.local.Public().PEM(), path.Base(reports.StandInKeyFile))
	}
}

// handOver has the KMS, if there is one, sign the report in dir. After an error, the stand-in's signature stays.
func (s signer) handOver(ctx context.Context, dir string, say func(string)) error {
	if s.remote == nil {
		return nil
	}
	// This is said first, since the run may be killed while it waits.
	command := fmt.Sprintf("assay sign %s --key %s --signed-by %s",
		config.ShellQuote(dir), config.ShellQuote(s.uri), s.local.Public().Fingerprint())
	say("asking the KMS to sign; if it does not, run later: " + command)
	err := reports.SignAgain(after(ctx, kmsGrace), dir, s.local.Public(), s.remote)
	if err != nil {
		return fmt.Errorf("%w\nThe report is whole, but only a stand-in key has signed it. When the KMS works, run: %s",
			err, command)
	}
	return nil
}

// verifyWith names the public key of the report in dir, for --key. handOverErr is what handOver last returned.
func (s signer) verifyWith(dir string, handOverErr error) string {
	if handOverErr != nil {
		return filepath.Join(dir, reports.StandInKeyFile)
	}
	return cmp.Or(s.uri, s.local.PublicPath(), "PUBLIC_KEY")
}
