// Command assay-operator runs Assay's controller and its hardware-profile webhook, and stages OCI models.
package main

import (
	"log/slog"
	"os"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	_ "golang.org/x/crypto/x509roots/fallback"  // the image holds no certificate authorities, and stage needs them
	_ "k8s.io/client-go/plugin/pkg/client/auth" // the values of auth-provider that kubectl knows
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/assay-project/assay/operator/internal/app"
	"github.com/assay-project/assay/operator/internal/stage"
)

var version = "dev"

func main() {
	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil))
	log.SetLogger(logger)
	klog.SetLogger(logger)

	root := newOperatorCommand(logger)
	root.AddCommand(newStageCommand(logger), newWeightsCommand())
	if root.ExecuteContext(signals.SetupSignalHandler()) != nil {
		os.Exit(1)
	}
}

func newOperatorCommand(logger logr.Logger) *cobra.Command {
	var options app.Options
	var holdTime time.Duration
	kubeconfig, overrides := clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{}
	command := &cobra.Command{
		Use:               "assay-operator",
		Short:             "Serve LLMServices and apply hardware profiles",
		Version:           version,
		Args:              cobra.NoArgs,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE: func(command *cobra.Command, _ []string) error {
			config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(kubeconfig, overrides).ClientConfig()
			if err != nil {
				return err
			}
			if command.Flags().Changed("hold-time") {
				options.HoldTime = &holdTime
			}
			config.QPS = -1 // the API server's priority and fairness does the limiting
			logger.Info("Starting", "version", version, "server", config.Host)
			return app.Run(command.Context(), config, options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&kubeconfig.ExplicitPath, "kubeconfig", "",
		"kubeconfig file (default: $KUBECONFIG, ~/.kube/config, or the pod's own account)")
	flags.StringVar(&overrides.CurrentContext, "context", "", "context within the kubeconfig")
	flags.StringVar(&options.Images.Gateway, "gateway-image", "", "image of the gateway and the drain sidecar (required)")
	flags.StringVar(&options.Images.Operator, "operator-image", "", "this program's image, which stages oci:// models")
	flags.StringVar(&options.Namespace, "namespace", "", "the operator's own namespace, for its lease and its certificate")
	flags.StringVar(&options.ManagementNamespace, "management-namespace", "",
		"namespace of the hardware profiles that all may use (default: --namespace)")
	flags.StringSliceVar(&options.ProfileNamespaces, "profile-namespaces", nil,
		"more `namespaces` of hardware profiles that all may use, searched in order after --management-namespace")
	flags.StringVar(&options.KServeNamespace, "kserve-namespace", "kserve",
		"namespace in which KServe looks for the configs of baseRefs")
	flags.BoolVar(&options.Sharing, "sharing", true, "have services yield their devices to others that wait")
	flags.StringArrayVar(&options.ShareDevices, "share-devices", nil,
		"comma-separated `namespaces` whose services yield devices to each other; repeat it for each further group")
	flags.DurationVar(&options.TimeSlice, "time-slice", 0,
		"how long a busy service may keep its last replica while another waits, unless it sets its own "+
			"(default: until the other would reach its activation timeout)")
	flags.DurationVar(&holdTime, "hold-time", 0,
		"how long a backend keeps its device after its load and after a request, unless its service sets its own "+
			"(default: twice as long as the load took)")
	flags.BoolVar(&options.LeaderElect, "leader-elect", false, "reconcile only while holding the lease")
	flags.StringVar(&options.MetricsAddress, "metrics-address", "", "serve /metrics at this `[host]:port`")
	flags.StringVar(&options.HealthAddress, "health-address", "", "serve /healthz and /readyz at this `[host]:port`")
	flags.StringVar(&options.WebhookAddress, "webhook-address", "",
		"serve the hardware-profile webhooks at this `[host]:port`")
	cobra.CheckErr(command.MarkFlagRequired("gateway-image"))
	return command
}

func newStageCommand(logger logr.Logger) *cobra.Command {
	return &cobra.Command{
		Use:   "stage REPO@sha256:DIGEST DIR",
		Short: "Unpack a model from an OCI registry into DIR, whole or not at all",
		Args:  cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			logger.Info("Staging", "model", args[0], "folder", args[1])
			return stage.Model(command.Context(), args[0], args[1])
		},
	}
}
