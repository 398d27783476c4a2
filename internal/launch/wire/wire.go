// Package wire holds the ports, paths and periods that the gateway's processes and their manifests agree on.
// It is apart from package launch so that the binary links no Kubernetes types.
package wire

import "time"

// Default ports.
const (
	// HTTPPort serves clients, probes and /metrics.
	HTTPPort = 8080
	// AdminPort serves a router's probes and /metrics, apart from its clients and without TLS.
	AdminPort = 8081
	// ScalerPort serves KEDA's external-scaler protocol.
	ScalerPort = 9090
	// PeerPort tells other replicas this one's share of the demand.
	PeerPort = 9091
	// DrainPort is the sidecar's port in backend pods. The engine cannot use it.
	DrainPort = 15990
)

// Paths of the client port.
const (
	LivePath = "/healthz"
	// HealthPath is where tools that are made for engines look.
	HealthPath  = "/health"
	ReadyPath   = "/readyz"
	MetricsPath = "/metrics"
	QueuePath   = "/noctaya/queue"
)

// Paths of the drain sidecar.
const (
	DrainPath = "/drain"
	LeasePath = "/lease"
)

// Variables that the downward API fills.
const (
	PodNameEnv      = "POD_NAME"
	PodNamespaceEnv = "POD_NAMESPACE"
)

const (
	// PollingInterval is how often KEDA must poll.
	PollingInterval = time.Second
	// Linger is how long a finished request still counts as activity: long enough for one poll to see it.
	Linger = PollingInterval * 3 / 2
	// Handover bounds how long a terminating gateway goes on accepting connections.
	Handover = 15 * time.Second
)
