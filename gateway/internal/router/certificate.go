package router

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"time"
)

// rereadAfter is how long a certificate is used before its files are read again.
const rereadAfter = time.Second

// certificate follows the files tls.crt and tls.key in a folder, so that a renewal needs no restart.
type certificate struct {
	dir string

	mu   sync.Mutex // guards the rest
	pair *tls.Certificate
	read time.Time
}

// serverTLS fails unless the folder holds a usable pair now.
func serverTLS(dir string) (*tls.Config, error) {
	c := &certificate{dir: dir}
	return &tls.Config{GetCertificate: c.get}, c.load()
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.read) > rereadAfter {
		if err := c.load(); err != nil {
			slog.Error("keeping the previous certificate", "error", err)
		}
	}
	return c.pair, nil
}

func (c *certificate) load() error {
	c.read = time.Now()
	pair, err := tls.LoadX509KeyPair(filepath.Join(c.dir, "tls.crt"), filepath.Join(c.dir, "tls.key"))
	if err != nil {
		return fmt.Errorf("expected a TLS Secret with tls.crt and tls.key; create it, or correct its name: %w", err)
	}
	c.pair = &pair
	return nil
}
