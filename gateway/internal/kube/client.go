// Package kube makes the gateway's few calls to the Kubernetes API: it lists and watches EndpointSlices, annotates
// pods, and reads its LLMService or ModelRouter.
// It does without client-go, whose types alone would take much of the gateway's memory budget.
package kube

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// callTimeout bounds every call but a watch.
const callTimeout = 5 * time.Second

// Config locates the API server.
type Config struct {
	// Server is its URL.
	Server string
	// CredentialsDir holds ca.crt and token, as a service account's volume does.
	CredentialsDir string
	Namespace      string
}

// Client calls the API within one namespace.
type Client struct {
	config Config
	http   *http.Client
}

// NewClient contacts nobody.
func NewClient(config Config) (*Client, error) {
	caFile := filepath.Join(config.CredentialsDir, "ca.crt")
	authority, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("read the API server's authority: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(authority) {
		return nil, fmt.Errorf("%s holds no PEM certificate", caFile)
	}
	return &Client{config: config, http: &http.Client{Transport: &http.Transport{
		DialContext:         (&net.Dialer{Timeout: 3 * time.Second}).DialContext,
		TLSClientConfig:     &tls.Config{RootCAs: roots},
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		// Without pings, a watch on a dead API server looks like a quiet cluster.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 10 * time.Second, PingTimeout: 5 * time.Second},
	}}}, nil
}

// Close drops idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// SetDeletionCost ranks a pod for scale-in: its ReplicaSet removes the cheapest first.
func (c *Client) SetDeletionCost(ctx context.Context, pod string, cost int) error {
	return c.annotate(ctx, pod, "controller.kubernetes.io/pod-deletion-cost", strconv.Itoa(cost))
}

// annotate takes a key and a value of printable ASCII, which Go and JSON quote alike.
func (c *Client) annotate(ctx context.Context, pod, key, value string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	path := "/api/v1/namespaces/" + url.PathEscape(c.config.Namespace) + "/pods/" + url.PathEscape(pod)
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, key, value)
	body, err := c.call(ctx, http.MethodPatch, path, patch)
	if err != nil {
		return err
	}
	return body.Close()
}

func (c *Client) call(ctx context.Context, method, path string, patch []byte) (io.ReadCloser, error) {
	token, err := os.ReadFile(filepath.Join(c.config.CredentialsDir, "token")) // kubelet rotates it
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, c.config.Server+path, bytes.NewReader(patch))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	if patch != nil {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		status, _ := io.ReadAll(io.LimitReader(response.Body, 1024))
		return nil, fmt.Errorf("%s %s: %s: %s", method, path, response.Status, bytes.TrimSpace(status))
	}
	return response.Body, nil
}
