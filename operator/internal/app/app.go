// Package app puts the operator's parts together.
package app

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	webhookserver "sigs.k8s.io/controller-runtime/pkg/webhook"

	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/arbiter"
	"github.com/assay-project/assay/operator/internal/burst"
	"github.com/assay-project/assay/operator/internal/certs"
	"github.com/assay-project/assay/operator/internal/controller"
	"github.com/assay-project/assay/operator/internal/devicetime"
	"github.com/assay-project/assay/operator/internal/idle"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/webhook"
	"github.com/assay-project/assay/operator/render"
)

// Options are the operator's flags. An empty address serves nothing.
type Options struct {
	Images render.Images
	// Namespace is the operator's own. Leader election and the webhook need it.
	Namespace           string
	ManagementNamespace string
	// ProfileNamespaces hold more shared profiles than ManagementNamespace does.
	ProfileNamespaces []string
	KServeNamespace   string
	LeaderElect       bool
	// Sharing is false if no service is to yield a device.
	Sharing bool
	// ShareDevices are groups of namespaces whose services yield devices to each other, each a comma-separated list.
	ShareDevices []string
	// TimeSlice and HoldTime are for services that set none.
	TimeSlice time.Duration
	HoldTime  *time.Duration

	MetricsAddress, HealthAddress, WebhookAddress string
}

// Scheme knows every kind that the operator reads or writes.
func Scheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	all := runtime.NewSchemeBuilder(
		clientscheme.AddToScheme, kedav1.AddToScheme, v1alpha1.AddToScheme, routerv1.AddToScheme, hardwarev1.AddToScheme,
	)
	return scheme, all.AddToScheme(scheme)
}

// Run runs the operator until ctx ends or it loses the lead. A process may call it once.
func Run(ctx context.Context, config *rest.Config, o Options) error {
	if o.Namespace == "" && (o.LeaderElect || o.WebhookAddress != "") {
		return errors.New("--leader-elect and --webhook-address need --namespace")
	}
	for _, namespace := range append([]string{o.KServeNamespace}, o.ProfileNamespaces...) {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("--kserve-namespace and --profile-namespaces take names of namespaces; %q is not one", namespace)
		}
	}
	policy, err := arbiter.NewPolicy(o.ShareDevices, o.TimeSlice, o.HoldTime)
	if err != nil {
		return err
	}
	scheme, err := Scheme()
	if err != nil {
		return err
	}
	options := manager.Options{
		Scheme:                        scheme,
		Cache:                         controller.CacheOptions(),
		Metrics:                       metricsserver.Options{BindAddress: cmp.Or(o.MetricsAddress, "0")},
		HealthProbeBindAddress:        o.HealthAddress,
		LeaderElection:                o.LeaderElect,
		LeaderElectionID:              label.Operator,
		LeaderElectionNamespace:       o.Namespace,
		LeaderElectionReleaseOnCancel: true,
	}
	keeper := &certs.Keeper{Namespace: o.Namespace}
	if o.WebhookAddress != "" {
		keeper.Watch(&options.Cache)
		if options.WebhookServer, err = webhookServer(o.WebhookAddress, keeper); err != nil {
			return err
		}
	}

	mgr, err := manager.New(config, options)
	if meta.IsNoMatchError(err) {
		return fmt.Errorf("install the CRDs first, with the chart or `make install`: %w", err)
	}
	if err != nil {
		return err
	}
	shortages := arbiter.NewShortages()
	err = errors.Join(
		controller.Add(ctx, mgr, o.Images, shortages),
		controller.AddRouters(mgr, o.Images),
		mgr.Add(&devicetime.Sampler{Cache: mgr.GetClient()}),
		burst.Add(mgr),
		idle.Add(mgr),
		metrics.Registry.Register(controller.Collector(mgr)),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("ping", healthz.Ping),
	)
	if err == nil && o.Sharing {
		err = arbiter.Add(mgr, policy, shortages)
	}
	if err == nil && o.WebhookAddress != "" {
		profiles := &webhook.Profiles{
			Live: mgr.GetAPIReader(), Runtimes: mgr.GetClient(), KServeNamespace: o.KServeNamespace,
			SharedNamespaces: append([]string{cmp.Or(o.ManagementNamespace, o.Namespace)}, o.ProfileNamespaces...),
		}
		profiles.Register(mgr.GetWebhookServer())
		err = errors.Join(keeper.Add(mgr), mgr.AddReadyzCheck("certificate", keeper.Ready))
	}
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func webhookServer(address string, keeper *certs.Keeper) (webhookserver.Server, error) {
	host, portText, _ := net.SplitHostPort(address)
	port, err := strconv.Atoi(portText)
	if err != nil || port <= 0 {
		return nil, fmt.Errorf("--webhook-address is %q; write [host]:port, such as :9443", address)
	}
	return webhookserver.NewServer(webhookserver.Options{
		Host: host, Port: port, TLSOpts: []func(*tls.Config){func(c *tls.Config) { c.GetCertificate = keeper.Certificate }},
	}), nil
}
