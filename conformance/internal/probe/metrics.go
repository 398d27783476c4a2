package probe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Metrics is one scrape.
type Metrics struct {
	Text     []byte
	families map[string]*dto.MetricFamily
}

// ErrAnswered is in the error for a server that was reached, and did not give the page.
var ErrAnswered = errors.New("answered")

// Get returns the body of a page that must answer 200.
func (c Client) Get(ctx context.Context, path string) ([]byte, error) {
	status, body, err := c.Fetch(ctx, path)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("GET %s %w %d", path, ErrAnswered, status)
	}
	return body, err
}

// Fetch returns the status and at most 8 MiB of the body of a page.
func (c Client) Fetch(ctx context.Context, path string) (status int, body []byte, err error) {
	response, err := c.do(ctx, http.MethodGet, path, nil)
	if err != nil {
		return 0, nil, fmt.Errorf("GET %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, 8<<20))
	return response.StatusCode, body, err
}

// Scrape reads a page of Prometheus metrics.
func (c Client) Scrape(ctx context.Context, path string) (Metrics, error) {
	text, err := c.Get(ctx, path)
	if err != nil {
		return Metrics{}, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(text))
	return Metrics{text, families}, err
}

// Sum adds up all series of a gauge or counter. A metric that is absent is an error, never zero.
func (m Metrics) Sum(name string) (float64, error) {
	family, ok := m.families[name]
	if !ok {
		return 0, fmt.Errorf("there is no metric %s", name)
	}
	var sum float64
	for _, series := range family.GetMetric() {
		sum += value(series)
	}
	return sum, nil
}

// SumBy adds up a metric's series for each value of one label.
func (m Metrics) SumBy(name, label string) map[string]float64 {
	sums := map[string]float64{}
	for _, series := range m.families[name].GetMetric() {
		for _, pair := range series.GetLabel() {
			if pair.GetName() == label {
				sums[pair.GetValue()] += value(series)
			}
		}
	}
	return sums
}

func value(series *dto.Metric) float64 {
	return series.GetGauge().GetValue() + series.GetCounter().GetValue() + series.GetUntyped().GetValue()
}

// Through returns a client for a tunnel, which decides where its requests go.
func Through(tunnel *http.Client) Client { return Client{HTTP: tunnel, BaseURL: "http://localhost"} }
