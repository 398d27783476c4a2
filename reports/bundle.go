package reports

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	intoto "github.com/in-toto/attestation/go/v1"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protodsse "github.com/sigstore/protobuf-specs/gen/pb-go/dsse"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

const (
	bundleMediaType = "application/vnd.dev.sigstore.bundle.v0.3+json"
	payloadType     = "application/vnd.in-toto+json"
	maxBundleSize   = 1 << 20
)

// signBundle returns the content of attestation.sigstore.json.
func signBundle(statement *intoto.Statement, key *SigningKey) ([]byte, error) {
	payload, err := compactJSON(statement)
	if err != nil {
		return nil, err
	}
	return signPayload(context.Background(), payload, key)
}

func signPayload(ctx context.Context, payload []byte, key *SigningKey) ([]byte, error) {
	signature, err := key.private.sign(ctx, dsse.PAE(payloadType, payload))
	if err != nil {
		return nil, err
	}
	return encodeBundle(payload, signature, key.public)
}

// openBundle returns the statement in data, and the one of keys that signed it.
func openBundle(data []byte, keys []*PublicKey) (*intoto.Statement, *PublicKey, error) {
	var bundle protobundle.Bundle
	if err := protojson.Unmarshal(data, &bundle); err != nil {
		return nil, nil, fmt.Errorf("not a Sigstore bundle: %w", err)
	}
	envelope := bundle.GetDsseEnvelope()
	if n := len(envelope.GetSignatures()); n != 1 {
		return nil, nil, fmt.Errorf("expected a DSSE envelope with one signature, found %d", n)
	}
	payload, signature := envelope.GetPayload(), envelope.GetSignatures()[0].GetSig()
	var tried []string
	for _, key := range keys {
		if !key.verifies(dsse.PAE(payloadType, payload), signature) {
			tried = append(tried, key.Fingerprint())
			continue
		}
		// The signature covers only the payload. Encoding the bundle again leaves no other byte free to change.
		if written, err := encodeBundle(payload, signature, key); err != nil || !bytes.Equal(written, data) {
			return nil, nil, errors.New("the signature holds, but the bundle around it was changed")
		}
		var statement intoto.Statement
		if err := protojson.Unmarshal(payload, &statement); err != nil {
			return nil, nil, fmt.Errorf("the signed payload is not an in-toto statement: %w", err)
		}
		return &statement, key, nil
	}
	return nil, nil, fmt.Errorf("not signed by the key %s: another key signed it, or it was changed",
		strings.Join(tried, " or "))
}

func encodeBundle(payload, signature []byte, key *PublicKey) ([]byte, error) {
	hint := sha256.Sum256(key.der)
	return compactJSON(&protobundle.Bundle{
		MediaType: bundleMediaType,
		VerificationMaterial: &protobundle.VerificationMaterial{Content: &protobundle.VerificationMaterial_PublicKey{
			PublicKey: &protocommon.PublicKeyIdentifier{Hint: base64.StdEncoding.EncodeToString(hint[:])},
		}},
		Content: &protobundle.Bundle_DsseEnvelope{DsseEnvelope: &protodsse.Envelope{
			Payload: payload, PayloadType: payloadType, Signatures: []*protodsse.Signature{{Sig: signature}},
		}},
	})
}

// compactJSON removes the white space that protojson varies from build to build.
func compactJSON(message proto.Message) ([]byte, error) {
	loose, err := protojson.Marshal(message)
	if err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, loose)
	return compact.Bytes(), err
}
