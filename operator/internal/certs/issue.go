package certs

import (
	"crypto/tls"
	"crypto/x509"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
)

const (
	authorityKey = "ca.crt"
	lifetime     = 365 * 24 * time.Hour
	renewBefore  = 90 * 24 * time.Hour
)

// load returns the Secret's certificate if the Secret's authorities vouch for it, for host, at that time.
func load(data map[string][]byte, host string, at time.Time) (*tls.Certificate, error) {
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return nil, err
	}
	roots, err := cert.NewPoolFromBytes(data[authorityKey])
	if err != nil {
		return nil, err
	}
	_, err = pair.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots, CurrentTime: at})
	return &pair, err
}

// issue returns a Secret's data with a new certificate from a new authority, whose key is thrown away. The previous
// authority stays trusted, for replicas that have yet to switch.
func issue(previous map[string][]byte, host string) (map[string][]byte, error) {
	chainPEM, keyPEM, err := cert.GenerateSelfSignedCertKeyWithOptions(
		cert.SelfSignedCertKeyOptions{Host: host, MaxAge: lifetime})
	if err != nil {
		return nil, err
	}
	chain, err := cert.ParseCertsPEM(chainPEM)
	if err != nil {
		return nil, err
	}
	authorities := chain[1:]
	if old, err := cert.ParseCertsPEM(previous[authorityKey]); err == nil {
		authorities = append(authorities, old[0])
	}
	bundle, err := cert.EncodeCertificates(authorities...)
	return map[string][]byte{corev1.TLSCertKey: chainPEM, corev1.TLSPrivateKeyKey: keyPEM, authorityKey: bundle}, err
}
