package benchmarks

import (
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"testing"

	"github.com/assay-project/assay/internal/servertest"
)

// reverseProxyCommand makes the test binary a proxy, so that this baseline has a process of its own like the others.
const reverseProxyCommand = "reverse-proxy"

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == reverseProxyCommand {
		serveReverseProxy(os.Args[2], os.Args[3])
		return
	}
	m.Run()
}

func startReverseProxy(b *testing.B, engine string) process {
	self, err := os.Executable()
	must(b, err)
	address := servertest.FreeAddress(b)
	return start(b, address, exec.Command(self, reverseProxyCommand, address, engine))
}

// serveReverseProxy runs the standard library's proxy until SIGTERM. It is tuned as one would for production, with
// enough idle connections and a pool of buffers.
func serveReverseProxy(address, engine string) {
	target := &url.URL{Scheme: "http", Host: engine}
	proxy := &httputil.ReverseProxy{
		Rewrite:    func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport:  &http.Transport{MaxIdleConnsPerHost: 2 * connections, DisableCompression: true},
		BufferPool: &bufferPool{},
	}
	// Otherwise the server closes a request's body when the response begins, and the transport may still be reading it.
	duplex := func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex()
		proxy.ServeHTTP(w, r)
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	go func() { log.Fatal(http.ListenAndServe(address, http.HandlerFunc(duplex))) }()
	<-stop
}

type buffer = [32 << 10]byte

type bufferPool struct{ pool sync.Pool }

func (p *bufferPool) Get() []byte {
	if b, ok := p.pool.Get().(*buffer); ok {
		return b[:]
	}
	return new(buffer)[:]
}

func (p *bufferPool) Put(b []byte) { p.pool.Put((*buffer)(b)) }
