package launch

import (
	"fmt"
	"strconv"
	"time"

	"github.com/assay-project/assay/internal/launch/wire"
)

// PollingIntervalSeconds is the ScaledObject's pollingInterval in both scaler modes. KEDA scales to zero only on a
// poll, and the gateway remembers a finished request just long enough for a poll at this interval to see it.
const PollingIntervalSeconds = int32(wire.PollingInterval / time.Second)

// Trigger is the type and metadata of a KEDA trigger. Leave its metricType at AverageValue: every gateway replica
// reports the total demand of all.
type Trigger struct {
	Type     string
	Metadata map[string]string
}

// PushTrigger has the gateway push activity to KEDA over gRPC. With [Serve.ScalerTLSSecret], the caller adds an
// authenticationRef that supplies caCert, tlsClientCert and tlsClientKey.
func (s Serve) PushTrigger() Trigger {
	metadata := map[string]string{
		"scalerAddress": fmt.Sprintf("%s.%s.svc:%d", s.ScalerService, s.Namespace, wire.ScalerPort),
	}
	if s.ScalerTLSSecret != "" {
		metadata["enableTLS"] = "true"
	}
	return Trigger{Type: "external-push", Metadata: metadata}
}

// PollTrigger has KEDA poll the gateway over HTTP. It needs no authentication.
func (s Serve) PollTrigger() Trigger {
	return Trigger{Type: "metrics-api", Metadata: map[string]string{
		"url":           fmt.Sprintf("http://%s.%s.svc%s", s.ClientService, s.Namespace, wire.QueuePath),
		"format":        "json",
		"valueLocation": "demand",
		"targetValue":   strconv.Itoa(int(s.Target)),
	}}
}
