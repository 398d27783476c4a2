package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"regexp"
	"runtime/debug"
	"time"

	"github.com/spf13/pflag"

	"github.com/assay-project/assay/gateway/internal/exchange"
	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/internal/launch/wire"
)

const serviceAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// originForm is an origin as a browser sends it.
var originForm = regexp.MustCompile(`^(\*|[A-Za-z][A-Za-z0-9+.-]*://[^/?#*\s]+)$`)

// faults collects what is wrong with a command line, so that all of it is named at once.
type faults []error

func (f *faults) require(ok bool, format string, seen ...any) {
	if !ok {
		*f = append(*f, fmt.Errorf(format, seen...))
	}
}

// frontOptions are the flags that serve and route share.
type frontOptions struct {
	limits      exchange.Config
	listen      string
	settle      time.Duration
	memoryLimit int64
}

func (o *frontOptions) bind(flags *pflag.FlagSet, maxQueue int) {
	limits := &o.limits
	flags.StringVar(&o.listen, "listen", anyHost(wire.HTTPPort), "address for clients")
	flags.IntVar(&limits.MaxQueue, "max-queue", maxQueue,
		"limit on the requests, held or running, that this replica accepts")
	flags.Int64Var(&limits.MaxBodyBytes, "max-body-bytes", 32<<20, "limit on one request body")
	flags.Int64Var(&limits.MaxHeldBytes, "max-held-bytes", 256<<20, "limit on all request bodies in memory")
	flags.Int64Var(&o.memoryLimit, "memory-limit", 0,
		"the container's memory limit in bytes; bodies then get at most a quarter of it")
	flags.DurationVar(&limits.ClientTimeout, "client-timeout", time.Minute,
		"time for a client to send its request, or to resume reading")
	flags.StringArrayVar(&limits.AllowedOrigins, "allow-origin", nil,
		"origin whose pages may call it, or *; may be repeated")
	flags.DurationVar(&o.settle, "settle", 2*time.Second,
		"time without new requests after which a terminating replica stops listening")
}

// complete checks the flags, and fits the limits to the memory.
func (o *frontOptions) complete() (found faults) {
	limits := &o.limits
	found.require(limits.MaxQueue > 0, "--max-queue must be above 0, got %d", limits.MaxQueue)
	found.require(limits.MaxBodyBytes > 0, "--max-body-bytes must be above 0, got %d", limits.MaxBodyBytes)
	found.require(limits.MaxHeldBytes > 0, "--max-held-bytes must be above 0, got %d", limits.MaxHeldBytes)
	found.require(o.memoryLimit >= 0, "--memory-limit must not be negative, got %d", o.memoryLimit)
	found.require(limits.ClientTimeout > 0, "--client-timeout must be above 0, got %s", limits.ClientTimeout)
	found.require(o.settle >= 0 && o.settle <= wire.Handover, "--settle must be 0s to %s, got %s", wire.Handover, o.settle)
	for _, origin := range limits.AllowedOrigins {
		found.require(originForm.MatchString(origin),
			"--allow-origin must be * or such as https://chat.example, with no path, got %q", origin)
	}
	if o.memoryLimit > 0 {
		limits.MaxHeldBytes = min(limits.MaxHeldBytes, o.memoryLimit/4)
	}
	limits.MaxBodyBytes = min(limits.MaxBodyBytes, limits.MaxHeldBytes) // a body that can never fit gets 413, not "retry"
	return found
}

// start prepares the process, and returns the access log and what to call at its end.
func (o *frontOptions) start() (accessLog slog.Handler, flush func()) {
	if o.memoryLimit > 0 {
		debug.SetMemoryLimit(o.memoryLimit / 4 * 3)
	}
	slog.Info("assay-gateway", "version", version)
	out := newBatchedWriter(os.Stdout)
	return slog.NewJSONHandler(out, nil), out.Flush
}

var errNotInPod = errors.New("works in a pod that sets POD_NAME and POD_NAMESPACE")

// ownCluster returns a client for the cluster that the process runs in, and the name of its pod.
func ownCluster() (cluster *kube.Client, pod string, err error) {
	host, port := os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")
	namespace, pod := os.Getenv(wire.PodNamespaceEnv), os.Getenv(wire.PodNameEnv)
	if host == "" || namespace == "" || pod == "" {
		return nil, "", errNotInPod
	}
	cluster, err = kube.NewClient(kube.Config{
		Server:         "https://" + net.JoinHostPort(host, port),
		CredentialsDir: serviceAccountDir,
		Namespace:      namespace,
	})
	return cluster, pod, err
}
