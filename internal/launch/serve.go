package launch

import (
	"path"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/internal/launch/wire"
)

// Where [Serve.PodSpec] mounts Secrets. They are whole volumes, never subPaths, so that kubelet refreshes them.
const (
	KeyDir = "/var/run/assay/key"
	TLSDir = "/var/run/assay/scaler-tls"

	keyFile = "key"
)

// ColdMode says what a request gets while no backend is ready.
type ColdMode string

// The cold modes, spelt as in LLMService.
const (
	Keepalive ColdMode = "keepalive"
	Reject    ColdMode = "reject"
)

// Serve configures `assay-gateway serve`. Fields are required unless they say otherwise: the caller applies the API's
// defaults. Nothing here depends on a replica count, so scaling never restarts a gateway.
type Serve struct {
	// Namespace holds all three Services.
	Namespace string
	// ClientService (N), BackendService (N-backend) and ScalerService (N-scaler) are the Services' names.
	ClientService, BackendService, ScalerService string

	// Models are the names that /v1/models lists until an engine has given its own list: the values of the engine's
	// --served-model-name, or else the model's path.
	Models []string
	// StrictModels says that the engine is sure to refuse every other name.
	StrictModels bool
	// HealthPath is the path of the engine's readiness probe, which the gateway then probes itself on the engine's
	// port. Leave it empty unless that probe is a plain HTTP GET on that port; the gateway then waits for kubelet.
	HealthPath string
	// DrainSidecar says that backend pods were given [Drain.Apply].
	DrainSidecar bool

	// MaxQueue is the number of admitted requests per gateway replica.
	MaxQueue int32
	// Target is the number of admitted requests per backend replica.
	Target   int32
	ColdMode ColdMode

	HeartbeatInterval, ActivationTimeout, DrainTimeout time.Duration

	// These are optional. Where one is zero, the gateway's own default applies.
	Routing                       string
	MaxPerBackend                 int32
	ResponseTimeout, StallTimeout time.Duration
	AllowedOrigins                []string

	// Key is optional. It selects the Secret entry that holds the bearer keys, one a line.
	Key *corev1.SecretKeySelector
	// ScalerTLSSecret is optional. It names a Secret with tls.crt, tls.key and ca.crt (the clients' authority), and
	// turns on mutual TLS for the scaler. The certificate must be valid for ScalerService.Namespace.svc.
	ScalerTLSSecret string

	// Resources are optional, and the gateway's own. A memory limit also lowers the limit on held request bodies.
	Resources corev1.ResourceRequirements
}

// Args returns the container's arguments, starting with the subcommand.
func (s Serve) Args() []string {
	args := []string{
		"serve",
		"--client-service=" + s.ClientService,
		"--backend-service=" + s.BackendService,
		"--health-path=" + s.HealthPath,
		"--max-queue=" + strconv.Itoa(int(s.MaxQueue)),
		"--target=" + strconv.Itoa(int(s.Target)),
		"--cold-mode=" + string(s.ColdMode),
		"--heartbeat-interval=" + s.HeartbeatInterval.String(),
		"--activation-timeout=" + s.ActivationTimeout.String(),
		"--drain-timeout=" + s.DrainTimeout.String(),
	}
	for _, model := range s.Models {
		args = append(args, "--model="+model)
	}
	if s.StrictModels {
		args = append(args, "--strict-models")
	}
	if s.Routing != "" {
		args = append(args, "--routing="+s.Routing)
	}
	for _, origin := range s.AllowedOrigins {
		args = append(args, "--allow-origin="+origin)
	}
	if s.MaxPerBackend > 0 {
		args = append(args, "--max-per-backend="+strconv.Itoa(int(s.MaxPerBackend)))
	}
	if s.ResponseTimeout > 0 {
		args = append(args, "--response-timeout="+s.ResponseTimeout.String())
	}
	if s.StallTimeout > 0 {
		args = append(args, "--stall-timeout="+s.StallTimeout.String())
	}
	if s.DrainSidecar {
		args = append(args, "--drain-port="+strconv.Itoa(wire.DrainPort))
	}
	if s.Key != nil {
		args = append(args, "--key-file="+path.Join(KeyDir, keyFile),
			"--key-source=the entry "+s.Key.Key+" of the Secret "+s.Key.Name)
	}
	if s.ScalerTLSSecret != "" {
		args = append(args, "--scaler-tls-dir="+TLSDir)
	}
	return append(args, memoryArgs(s.Resources)...)
}

func memoryArgs(resources corev1.ResourceRequirements) []string {
	limit := resources.Limits.Memory().Value()
	if limit <= 0 {
		return nil
	}
	return []string{"--memory-limit=" + strconv.FormatInt(limit, 10)}
}
