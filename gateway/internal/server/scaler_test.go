package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	pb "github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/assay-project/assay/gateway/internal/server"
	"github.com/assay-project/assay/stub/engine"
)

func (g *gateway) keda(transport credentials.TransportCredentials) pb.ExternalScalerClient {
	conn, err := grpc.NewClient("passthrough:///"+g.config.Scaler.Addr().String(),
		grpc.WithTransportCredentials(transport))
	must(g.t, err)
	g.t.Cleanup(func() { _ = conn.Close() })
	return pb.NewExternalScalerClient(conn)
}

func TestKEDAGetsOnePushPerChangeAndACleanEnd(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	keda, ref := g.keda(insecure.NewCredentials()), &pb.ScaledObjectRef{}
	subscribe := func() pb.ExternalScaler_StreamIsActiveClient {
		stream, err := keda.StreamIsActive(t.Context(), ref)
		must(t, err)
		return stream
	}
	next := func(stream pb.ExternalScaler_StreamIsActiveClient) bool {
		message, err := stream.Recv()
		must(t, err)
		return message.Result
	}
	stream := subscribe()
	equal(t, "state on connecting", next(stream), false)
	for range 100 {
		g.begin(t.Context(), plainBody)
	}
	equal(t, "first push", next(stream), true)
	g.awaitPending(100)
	equal(t, "state on reconnecting", next(subscribe()), true)

	spec, err := keda.GetMetricSpec(t.Context(), ref)
	must(t, err)
	equal(t, "target", spec.MetricSpecs[0].TargetSizeFloat, 2)
	values, err := keda.GetMetrics(t.Context(), &pb.GetMetricsRequest{MetricName: spec.MetricSpecs[0].MetricName})
	must(t, err)
	equal(t, "metric", values.MetricValues[0].MetricValue, 100)
	active, err := keda.IsActive(t.Context(), ref)
	must(t, err)
	equal(t, "active", active.Result, true)

	g.setBackends(startStub(t, engine.Config{}))
	equal(t, "second push", next(stream), false)
	g.sigterm()
	_, err = stream.Recv()
	equal(t, "the end of the stream", err, io.EOF)
}

// identity is a self-signed certificate, and so its own authority.
type identity struct{ certificate, key []byte }

func newIdentity(t *testing.T) identity {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{DNSNames: []string{"scaler.test"}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	return identity{
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}),
	}
}

func TestMutualTLSAdmitsOnlyTheAuthoritysClientsAndFollowsRenewal(t *testing.T) {
	t.Parallel()
	dir, scaler, keda, stranger := t.TempDir(), newIdentity(t), newIdentity(t), newIdentity(t)
	install := func() {
		for name, content := range map[string][]byte{"tls.crt": scaler.certificate, "tls.key": scaler.key,
			"ca.crt": keda.certificate} {
			must(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		}
	}
	install()
	g := startGateway(t, func(c *server.Config) { c.ScalerTLSDir = dir })
	admitted := func(transport credentials.TransportCredentials) bool {
		_, err := g.keda(transport).IsActive(t.Context(), &pb.ScaledObjectRef{})
		return err == nil
	}
	as := func(who ...identity) credentials.TransportCredentials {
		config := &tls.Config{ServerName: "scaler.test", RootCAs: x509.NewCertPool()}
		config.RootCAs.AppendCertsFromPEM(scaler.certificate)
		for _, id := range who {
			pair, err := tls.X509KeyPair(id.certificate, id.key)
			must(t, err)
			config.Certificates = append(config.Certificates, pair)
		}
		return credentials.NewTLS(config)
	}
	equal(t, "KEDA", admitted(as(keda)), true)
	equal(t, "another authority", admitted(as(stranger)), false)
	equal(t, "no certificate", admitted(as()), false)
	equal(t, "plain text", admitted(insecure.NewCredentials()), false)

	former := keda
	scaler, keda = newIdentity(t), newIdentity(t)
	install()
	equal(t, "KEDA after renewal", admitted(as(keda)), true)
	equal(t, "the former authority", admitted(as(former)), false)
}
