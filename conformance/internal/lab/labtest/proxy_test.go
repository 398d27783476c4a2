//go:build lab

package labtest

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// apiProxy ends TLS in front of the API server, and allows one kind of upgrade, as Envoy does.
// Its user logs in with `auth-provider: oidc`.
type apiProxy struct {
	// kubeconfig leads through the proxy.
	kubeconfig string
	// upgraded holds the subresources for which an upgrade was passed on.
	upgraded sync.Map
}

func (c cluster) startProxy(t *testing.T, allowedUpgrade string) *apiProxy {
	// The client reads only the expiry of its ID token. This one outlasts the test, so no issuer is needed.
	expiry := fmt.Appendf(nil, `{"exp": %d}`, time.Now().Add(time.Hour).Unix())
	token := "e30." + base64.RawURLEncoding.EncodeToString(expiry) + ".e30"
	p := &apiProxy{kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	apiServer, err := url.Parse(c.Config.Host)
	must(t, err)
	upstream := rest.CopyConfig(c.Config)
	upstream.NextProtos = []string{"http/1.1"} // HTTP/2 has no upgrades
	forward := &httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(apiServer)
		r.Out.Header.Del("Authorization")
	}}
	forward.Transport, err = rest.TransportFor(upstream)
	must(t, err)

	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		upgrade := r.Header.Get("Upgrade")
		switch {
		case r.Header.Get("Authorization") != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
			return
		case strings.EqualFold(upgrade, allowedUpgrade):
			p.upgraded.Store(path.Base(r.URL.Path), true)
		case upgrade != "":
			w.WriteHeader(http.StatusForbidden)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	oidc := &clientcmdapi.AuthProviderConfig{
		Name: "oidc", Config: map[string]string{"idp-issuer-url": server.URL, "client-id": "assay", "id-token": token},
	}
	must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: "proxy",
		Contexts:       map[string]*clientcmdapi.Context{"proxy": {Cluster: "proxy", AuthInfo: "user"}},
		Clusters:       map[string]*clientcmdapi.Cluster{"proxy": {Server: server.URL, CertificateAuthorityData: authority}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"user": {AuthProvider: oidc}},
	}, p.kubeconfig))
	return p
}

// wantStreams fails unless both kinds of stream have gone through the proxy.
func (p *apiProxy) wantStreams(t *testing.T) {
	t.Helper()
	for _, subresource := range []string{"exec", "portforward"} {
		if _, passed := p.upgraded.Load(subresource); !passed {
			t.Errorf("no %s went through the proxy", subresource)
		}
	}
}
