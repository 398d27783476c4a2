package reports

import (
	"bytes"
	"context"
	"crypto"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/sigstore/sigstore/pkg/signature/kms"
	"github.com/sigstore/sigstore/pkg/signature/kms/cliplugin"
	"github.com/sigstore/sigstore/pkg/signature/options"
)

// kmsLimit is how long a KMS has for one answer.
const kmsLimit = 15 * time.Second

var uriScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9._-]*://`)

// IsKMSKey reports whether ref is the URI of a key in a KMS, as cosign spells it: "hashivault://release".
func IsKMSKey(ref string) bool {
	return uriScheme.MatchString(ref) && !strings.HasPrefix(ref, EnvKeyPrefix)
}

// OpenKMSKey returns a key whose private half stays in a KMS. It has the KMS sign once, to show that it can.
//
// This package links no KMS client. The URI's scheme selects a Sigstore provider that the program has imported, or
// else the Sigstore plug-in sigstore-kms-SCHEME on PATH.
func OpenKMSKey(ctx context.Context, uri string) (*SigningKey, error) {
	key, err := connectKMS(ctx, uri)
	if err == nil {
		_, err = key.sign(ctx, []byte("Assay tests that this key can sign."))
	}
	if err != nil {
		return nil, fmt.Errorf("signing key %s: %w", uri, err)
	}
	return &SigningKey{private: key, public: key.public}, nil
}

// kmsKey is one version of a key in a KMS.
type kmsKey struct {
	service kms.SignerVerifier
	public  *PublicKey
}

func connectKMS(ctx context.Context, uri string) (*kmsKey, error) {
	key, err := askKMS(ctx, func(asking context.Context) (*kmsKey, error) {
		// A provider may keep this context for its later requests, so it must not end.
		service, err := kms.Get(context.WithoutCancel(ctx), uri, crypto.SHA256)
		if err != nil {
			return nil, err
		}
		answer, err := service.PublicKey(options.WithContext(asking))
		if err != nil {
			return nil, err
		}
		public, err := newPublicKey(answer)
		if err != nil {
			return nil, errors.New("expected an ECDSA P-256 key, and this is of another type; make one in the KMS")
		}
		return &kmsKey{service: service, public: public}, nil
	})
	if errors.As(err, new(*kms.ProviderNotFoundError)) {
		scheme, _, _ := strings.Cut(uri, "://")
		return nil, fmt.Errorf("%s:// does not work unless you have built a Sigstore KMS plug-in, and put it on PATH "+
			"as %s; Assay ships none, not for AWS, Google Cloud or Azure either. "+
			"The assay command takes a PEM file, env://NAME, hashivault://KEY or openbao://KEY",
			scheme, cliplugin.PluginBinaryPrefix+scheme)
	}
	return key, err
}

// sign returns only a signature that holds.
func (k *kmsKey) sign(ctx context.Context, message []byte) ([]byte, error) {
	signature, err := askKMS(ctx, func(asking context.Context) ([]byte, error) {
		return k.service.SignMessage(bytes.NewReader(message), options.WithContext(asking))
	})
	if err != nil {
		return nil, fmt.Errorf("the KMS did not sign: %w", err)
	}
	if !k.public.verifies(message, signature) {
		return nil, fmt.Errorf("the KMS did not sign with the key %s, which it had named; was the key rotated?",
			k.public.Fingerprint())
	}
	return signature, nil
}

// askKMS returns in time whatever request does. Vault's client ignores its context, and Sigstore's client for
// plug-ins panics at an answer that lacks a field.
func askKMS[T any](ctx context.Context, request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, kmsLimit, fmt.Errorf("the limit is %s", kmsLimit))
	defer cancel()
	var value T
	ended := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("its answer cannot be read: %v", cause)
			}
			ended <- err
		}()
		value, err = request(ctx)
	}()
	select {
	case err := <-ended:
		return value, err
	case <-ctx.Done():
		var none T
		return none, fmt.Errorf("no answer came: %w", context.Cause(ctx))
	}
}
