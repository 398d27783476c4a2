package reports_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

func cosign(t *testing.T, dir string, args ...string) (string, error) {
	t.Helper()
	path, err := programs.Find("cosign")
	sample.Must(t, err)
	cmd := exec.CommandContext(t.Context(), path, args...)
	// With a proxy that refuses, any attempt to reach the network fails on loopback.
	cmd.Dir, cmd.Env = dir, append(cmd.Environ(), "HOME="+t.TempDir(),
		"HTTPS_PROXY=http://127.0.0.1:1", "HTTP_PROXY=http://127.0.0.1:1", "NO_PROXY=", "no_proxy=")
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestCosignVerifiesOfflineWhatItsOwnKeySigned(t *testing.T) {
	t.Setenv(reports.PasswordVariable, "correct horse")
	keys := t.TempDir()
	if output, err := cosign(t, keys, "generate-key-pair"); err != nil {
		t.Fatal(output, err)
	}
	key, err := reports.LoadSigningKey(filepath.Join(keys, "cosign.key"))
	sample.Must(t, err)
	dir := sample.Folder(t, sample.Simulated(), key)
	verify := func(publicKey string) (string, error) {
		return cosign(t, dir, "verify-blob-attestation", "--bundle", reports.AttestationFile, "--key", publicKey,
			"--insecure-ignore-tlog", "--type", reports.PredicateType, reports.ReportFile)
	}
	if output, err := verify(key.PublicPath()); err != nil || !strings.Contains(output, "Verified OK") {
		t.Fatal(output, err)
	}
	if output, err := verify(sample.Key(t).PublicPath()); err == nil {
		t.Error("cosign accepted another key:", output)
	}
	sample.Write(t, filepath.Join(dir, reports.ReportFile), sample.Read(t, dir, reports.ReportFile)+" ")
	if output, err := verify(key.PublicPath()); err == nil {
		t.Error("cosign accepted a changed report:", output)
	}
}

func TestCosignReadsOurEncryptedKey(t *testing.T) {
	t.Setenv(reports.PasswordVariable, "correct horse")
	dir := t.TempDir()
	sample.Must(t, reports.GenerateKeyPair(dir, "correct horse"))
	output, err := cosign(t, dir, "public-key", "--key", reports.PrivateKeyFile)
	if err != nil || !strings.Contains(output, sample.Read(t, dir, reports.PublicKeyFile)) {
		t.Fatal(output, err)
	}
}
