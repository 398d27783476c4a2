package kube

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"testing"

	"github.com/onsi/gomega"
)

func TestARequestsTraceSeesOnlyItsOwnConnection(t *testing.T) {
	g := gomega.NewWithT(t)
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	get := func(ctx context.Context, client *http.Client) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL, nil)
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	tunnel := tunnelClient("the server", func(ctx context.Context) (net.Conn, error) {
		// This request stands for those to the API server.
		if err := get(ctx, server.Client()); err != nil {
			return nil, err
		}
		return net.Dial("tcp", server.Listener.Addr().String())
	})

	connections := 0
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connections++ }}
	g.Expect(get(httptrace.WithClientTrace(t.Context(), trace), tunnel)).To(gomega.Succeed())
	g.Expect(connections).To(gomega.Equal(1))
}
