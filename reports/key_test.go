package reports_test

import (
	"crypto/elliptic"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

func TestKeysLoadAsPeopleStoreThem(t *testing.T) {
	want := sample.Key(t)
	dir := filepath.Dir(want.PublicPath())
	private, public := sample.Read(t, dir, reports.PrivateKeyFile), sample.Read(t, dir, reports.PublicKeyFile)
	t.Setenv("PRIVATE", private)
	t.Setenv("PUBLIC", public)
	sample.Write(t, filepath.Join(dir, "windows-private"), "\ufeff"+strings.ReplaceAll(private, "\n", "\r\n"))
	sample.Write(t, filepath.Join(dir, "windows-public"), "\ufeff"+strings.ReplaceAll(public, "\n", "\r\n"))
	for _, refs := range [][2]string{{"env://PRIVATE", "env://PUBLIC"},
		{dir + "/windows-private", dir + "/windows-public"}} {
		key, err := reports.LoadSigningKey(refs[0])
		sample.Must(t, err)
		verifier, err := reports.LoadPublicKey(refs[1])
		sample.Must(t, err)
		if print := want.Public().Fingerprint(); key.Public().Fingerprint() != print || verifier.Fingerprint() != print ||
			key.PublicPath() != "" {
			t.Errorf("%s gave another key, or a public path", refs)
		}
	}
}

func TestBadKeysAreRefusedAtLoad(t *testing.T) {
	dir := t.TempDir()
	sample.Must(t, reports.GenerateKeyPair(dir, "right password"))
	p384, _, err := cryptoutils.GeneratePEMEncodedECDSAKeyPair(elliptic.P384(), nil)
	sample.Must(t, err)
	t.Setenv("P384", string(p384))
	t.Setenv("JUNK", "junk")
	t.Setenv(reports.PasswordVariable, "wrong password")
	for ref, want := range map[string]string{
		dir + "/assay.key": "set COSIGN_PASSWORD",
		dir + "/assay.pub": "this is a public key",
		dir + "/absent":    "no such file",
		"env://P384":       "expected an ECDSA P-256 key, got P-384",
		"env://JUNK":       "expected a PEM private key",
		"env://NOT_SET":    "NOT_SET is empty or not set",
		string(p384):       "got the key's own text",
	} {
		_, err := reports.LoadSigningKey(ref)
		sample.WantError(t, err, want)
		if err != nil && strings.Contains(err.Error(), "BEGIN") {
			t.Errorf("the error shows the key: %v", err)
		}
	}
	_, err = reports.LoadPublicKey(dir + "/assay.key")
	sample.WantError(t, err, "this is a private key")
}

func TestGenerateKeyPairReplacesNothing(t *testing.T) {
	for _, name := range []string{reports.PrivateKeyFile, reports.PublicKeyFile} {
		dir := t.TempDir()
		sample.Write(t, filepath.Join(dir, name), "precious")
		err := reports.GenerateKeyPair(dir, "")
		if entries, _ := os.ReadDir(dir); !errors.Is(err, fs.ErrExist) || len(entries) != 1 ||
			sample.Read(t, dir, name) != "precious" {
			t.Errorf("with %s present: %v, leaving %v", name, err, entries)
		}
	}
}

func TestConcurrentFirstRunsShareOneDefaultKey(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	keys, errs := make([]*reports.SigningKey, 8), make([]error, 8)
	var all sync.WaitGroup
	for i := range keys {
		all.Go(func() { keys[i], errs[i] = reports.LoadSigningKey("") })
	}
	all.Wait()
	sample.Must(t, errors.Join(errs...))
	publicPath := keys[0].PublicPath()
	sample.Must(t, os.Remove(publicPath))
	again, err := reports.DefaultSigningKey()
	sample.Must(t, err)
	for _, key := range append(keys, again) {
		if string(key.Public().PEM()) != sample.Read(t, key.PublicPath()) {
			t.Error("a run got a key that is not the stored one")
		}
	}
	info, err := os.Stat(filepath.Join(filepath.Dir(publicPath), reports.PrivateKeyFile))
	sample.Must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the private key has mode %v", info.Mode())
	}
}
