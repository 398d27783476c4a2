package test

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/webhook"
)

// timedReader adds up the time spent waiting for the API server.
type timedReader struct {
	client.Reader
	spent time.Duration
}

func (r *timedReader) Get(
	ctx context.Context, key client.ObjectKey, o client.Object, options ...client.GetOption,
) error {
	defer func(start time.Time) { r.spent += time.Since(start) }(time.Now())
	return r.Reader.Get(ctx, key, o, options...)
}

// BenchmarkWebhook times 2,000 admissions, from the request's bytes to the response's. The webhook's own handling
// leaves out its reads from the API server; the total, reported beside it, includes them.
func BenchmarkWebhook(b *testing.B) {
	c := benchCluster(b)
	check(b, c.Create(ctx, newProfile(benchNamespace, "gpu", 2, 4)))
	svc := bound(newService(benchNamespace, model), "gpu")
	svc.APIVersion, svc.Kind = v1alpha1.GroupVersion.String(), "LLMService"
	review, err := json.Marshal(admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"},
		Request: &admissionv1.AdmissionRequest{
			Namespace: benchNamespace, Operation: admissionv1.Create, Object: runtime.RawExtension{Object: svc},
		},
	})
	check(b, err)
	reader := &timedReader{Reader: c}
	handler := &admission.Webhook{
		Handler: admission.HandlerFunc((&webhook.Profiles{Live: reader, Runtimes: reader}).Mutate),
	}

	var own, total []time.Duration
	for b.Loop() {
		for range 2000 {
			request, response := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(review)), httptest.NewRecorder()
			request.Header.Set("Content-Type", "application/json")
			reader.spent = 0
			start := time.Now()
			handler.ServeHTTP(response, request)
			took := time.Since(start)
			if !strings.Contains(response.Body.String(), `"patch":`) {
				b.Fatalf("the workload was not corrected: %s", response.Body)
			}
			own, total = append(own, took-reader.spent), append(total, took)
		}
	}
	p99 := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)*99/100].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(p99(own), "own-p99-ms")
	b.ReportMetric(p99(total), "total-p99-ms")
	atMost(b, "milliseconds of the webhook's own handling at p99", p99(own), 5)
}
