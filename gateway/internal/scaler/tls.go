package scaler

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
)

// MutualTLS serves tls.crt and tls.key from dir, and admits only clients signed by its ca.crt.
// The files are read again at each handshake, so renewed certificates need no restart.
func MutualTLS(dir string) (*tls.Config, error) {
	load := func(*tls.ClientHelloInfo) (*tls.Config, error) {
		certificate, err := tls.LoadX509KeyPair(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key"))
		if err != nil {
			return nil, fmt.Errorf("load the scaler's tls.crt and tls.key: %w", err)
		}
		authority, err := os.ReadFile(filepath.Join(dir, "ca.crt"))
		if err != nil {
			return nil, fmt.Errorf("load the authority of the scaler's clients: %w", err)
		}
		clients := x509.NewCertPool()
		if !clients.AppendCertsFromPEM(authority) {
			return nil, fmt.Errorf("%s holds no PEM certificate", filepath.Join(dir, "ca.crt"))
		}
		return &tls.Config{
			Certificates: []tls.Certificate{certificate},
			ClientCAs:    clients,
			ClientAuth:   tls.RequireAndVerifyClientCert,
			NextProtos:   []string{"h2"},
		}, nil
	}
	if _, err := load(nil); err != nil {
		return nil, err
	}
	return &tls.Config{GetConfigForClient: load}, nil
}
