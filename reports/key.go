package reports

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/assay-project/assay/internal/reporting/input"
)

// PasswordVariable names the environment variable that holds the password of an encrypted key.
const PasswordVariable = "COSIGN_PASSWORD"

// EnvKeyPrefix starts a key reference that names an environment variable, not a file: "env://ASSAY_KEY".
const EnvKeyPrefix = "env://"

const maxKeySize = 64 << 10

// PublicKey is an ECDSA P-256 key that verifies reports.
type PublicKey struct {
	key *ecdsa.PublicKey
	der []byte
}

// SigningKey is an ECDSA P-256 key that signs reports.
type SigningKey struct {
	private    signer
	public     *PublicKey
	publicPath string
}

// signer returns the ASN.1 signature of a message's SHA-256.
type signer interface {
	sign(ctx context.Context, message []byte) ([]byte, error)
}

// localKey is a private key that this process holds.
type localKey struct{ key *ecdsa.PrivateKey }

func (k localKey) sign(_ context.Context, message []byte) ([]byte, error) {
	digest := sha256.Sum256(message)
	return ecdsa.SignASN1(rand.Reader, k.key, digest[:])
}

func newLocalKey(private *ecdsa.PrivateKey) (*SigningKey, error) {
	public, err := newPublicKey(&private.PublicKey)
	if err != nil {
		return nil, err
	}
	return &SigningKey{private: localKey{private}, public: public}, nil
}

// LoadSigningKey reads a PEM private key from a file or from "env://NAME": PKCS#8, or cosign's encrypted form with its
// password in COSIGN_PASSWORD. An empty ref gives the [DefaultSigningKey], and any other URI the key that
// [OpenKMSKey] gives. A key that loads can sign.
func LoadSigningKey(ref string) (*SigningKey, error) {
	if ref == "" {
		return DefaultSigningKey()
	}
	if IsKMSKey(ref) {
		return OpenKMSKey(context.Background(), ref)
	}
	data, err := readKey(ref)
	if err != nil {
		return nil, fmt.Errorf("signing key: %w", err)
	}
	key, err := parseSigningKey(data)
	if err != nil {
		return nil, fmt.Errorf("signing key %s: %w", ref, err)
	}
	beside := strings.TrimSuffix(ref, filepath.Ext(ref)) + ".pub"
	if public, err := LoadPublicKey(beside); err == nil && public.key.Equal(key.public.key) {
		key.publicPath = beside
	}
	return key, nil
}

func parseSigningKey(data []byte) (*SigningKey, error) {
	if bytes.Contains(data, []byte("PUBLIC KEY-----")) && !bytes.Contains(data, []byte("PRIVATE KEY-----")) {
		return nil, errors.New("this is a public key; signing needs the private half")
	}
	encrypted := false
	parsed, err := cryptoutils.UnmarshalPEMToPrivateKey(data, func(bool) ([]byte, error) {
		encrypted = true
		return []byte(os.Getenv(PasswordVariable)), nil
	})
	if err != nil && encrypted {
		return nil, fmt.Errorf("the key is encrypted; set %s to its password: %w", PasswordVariable, err)
	}
	if err != nil {
		return nil, fmt.Errorf(
			"expected a PEM private key, as `assay keygen` writes it, with its line breaks and no indentation: %w", err)
	}
	private, ok := parsed.(*ecdsa.PrivateKey)
	if !ok {
		return nil, wrongKeyType(fmt.Sprintf("%T", parsed))
	}
	return newLocalKey(private)
}

// Public returns the half that verifies.
func (k *SigningKey) Public() *PublicKey { return k.public }

// PublicPath returns the .pub file beside the key's own file, or "" if no such file holds its public half.
func (k *SigningKey) PublicPath() string { return k.publicPath }

// LoadPublicKey reads a PEM public key from a file or from "env://NAME". Given the URI of a key in a KMS, it asks that
// for the public half of the key's present version.
func LoadPublicKey(ref string) (*PublicKey, error) {
	if IsKMSKey(ref) {
		key, err := connectKMS(context.Background(), ref)
		if err != nil {
			return nil, fmt.Errorf("public key %s: %w", ref, err)
		}
		return key.public, nil
	}
	data, err := readKey(ref)
	if err != nil {
		return nil, fmt.Errorf("public key: %w", err)
	}
	key, err := ParsePublicKey(data)
	if err != nil {
		return nil, fmt.Errorf("public key %s: %w", ref, err)
	}
	return key, nil
}

// ParsePublicKey reads one PEM public key.
func ParsePublicKey(data []byte) (*PublicKey, error) {
	if bytes.Contains(data, []byte("PRIVATE KEY-----")) {
		return nil, errors.New("this is a private key; verifying needs the public half, such as assay.pub")
	}
	if n := bytes.Count(data, []byte("-----BEGIN")); n > 1 {
		return nil, fmt.Errorf("expected one key, found %d; give each separately", n)
	}
	parsed, err := cryptoutils.UnmarshalPEMToPublicKey(bytes.TrimSpace(data))
	if err != nil {
		return nil, fmt.Errorf(
			"expected a PEM public key, as `assay keygen` writes it, with its line breaks and no indentation: %w", err)
	}
	return newPublicKey(parsed)
}

func newPublicKey(public crypto.PublicKey) (*PublicKey, error) {
	key, ok := public.(*ecdsa.PublicKey)
	if !ok {
		return nil, wrongKeyType(fmt.Sprintf("%T", public))
	}
	if key.Curve != elliptic.P256() {
		return nil, wrongKeyType(key.Params().Name)
	}
	der, err := cryptoutils.MarshalPublicKeyToDER(key)
	if err != nil {
		return nil, err
	}
	return &PublicKey{key: key, der: der}, nil
}

func (k *PublicKey) verifies(message, signature []byte) bool {
	digest := sha256.Sum256(message)
	return ecdsa.VerifyASN1(k.key, digest[:], signature)
}

// PEM returns the key as assay.pub holds it.
func (k *PublicKey) PEM() []byte { return cryptoutils.PEMEncode(cryptoutils.PublicKeyPEMType, k.der) }

// Fingerprint returns "sha256:" and the hash of the key's DER encoding.
func (k *PublicKey) Fingerprint() string {
	sum := sha256.Sum256(k.der)
	return "sha256:" + hex.EncodeToString(sum[:])
}

func wrongKeyType(seen string) error {
	return fmt.Errorf("expected an ECDSA P-256 key, got %s; `assay keygen` makes one", seen)
}

// readKey never puts key material in an error, even if ref is the key itself.
func readKey(ref string) ([]byte, error) {
	if strings.Contains(ref, "-----BEGIN") {
		return nil, fmt.Errorf("expected a path or %sNAME, got the key's own text", EnvKeyPrefix)
	}
	if name, ok := strings.CutPrefix(ref, EnvKeyPrefix); ok {
		value := strings.TrimSpace(os.Getenv(name))
		if value == "" {
			return nil, fmt.Errorf("the environment variable %s is empty or not set", name)
		}
		return []byte(value), nil
	}
	return input.ReadText(ref, maxKeySize)
}
