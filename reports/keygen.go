package reports

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sigstore/sigstore/pkg/cryptoutils"
)

// The names of a key pair's files.
const (
	PrivateKeyFile = "assay.key"
	PublicKeyFile  = "assay.pub"
)

// GenerateKeyPair writes a new assay.key and assay.pub into dir. A password encrypts the private key as cosign does.
// It never replaces a file: if either exists, the error wraps [fs.ErrExist].
func GenerateKeyPair(dir, password string) error {
	var encryptWith cryptoutils.PassFunc
	if password != "" {
		encryptWith = cryptoutils.StaticPasswordFunc([]byte(password))
	}
	private, public, err := cryptoutils.GeneratePEMEncodedECDSAKeyPair(elliptic.P256(), encryptWith)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	publicPath := filepath.Join(dir, PublicKeyFile)
	if _, err := os.Lstat(publicPath); err == nil {
		return fmt.Errorf("%s: %w", publicPath, fs.ErrExist)
	}
	if err := createWhole(filepath.Join(dir, PrivateKeyFile), private, 0o600); err != nil {
		return err
	}
	// A concurrent DefaultSigningKey may already have derived the same file from the private key.
	return ignoreExist(createWhole(publicPath, public, 0o644))
}

// TemporarySigningKey returns a new key whose private half is never stored, and so ends with this process.
func TemporarySigningKey() (*SigningKey, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	return newLocalKey(private)
}

// DefaultSigningKey returns the key in the folder "assay" of the user's config folder, and makes it on first use.
// Concurrent first uses all get the same key. Its PublicPath is always set.
func DefaultSigningKey() (*SigningKey, error) {
	config, err := os.UserConfigDir()
	if err != nil {
		return nil, fmt.Errorf("no folder for a default signing key, so name a key: %w", err)
	}
	dir := filepath.Join(config, "assay")
	privatePath, publicPath := filepath.Join(dir, PrivateKeyFile), filepath.Join(dir, PublicKeyFile)
	if _, err := os.Stat(privatePath); err != nil {
		if err := ignoreExist(GenerateKeyPair(dir, "")); err != nil {
			return nil, fmt.Errorf("cannot make a default signing key, so name a key: %w", err)
		}
	}
	key, err := LoadSigningKey(privatePath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has lost its private half; move it away to get a new pair", publicPath)
	}
	if err != nil || key.publicPath != "" {
		return key, err
	}
	if err := ignoreExist(createWhole(publicPath, key.public.PEM(), 0o644)); err != nil {
		return nil, err
	}
	if key, err = LoadSigningKey(privatePath); err == nil && key.publicPath == "" {
		return nil, fmt.Errorf("%s is not the public half of %s; move it away to have it written again",
			publicPath, privatePath)
	}
	return key, err
}

// createWhole makes path appear with all of data or not at all, and only if it does not exist.
func createWhole(path string, data []byte, mode fs.FileMode) error {
	temp, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Link(temp.Name(), path); err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	return nil
}

func ignoreExist(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
