package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/assay-project/assay/conformance/internal/faults"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// Options say what a run does. Each has a flag of the same meaning; see [Flags]. Names of levels,
// devices, modes and faults may be in any letter case.
type Options struct {
	// Level is rendering, runtime, integrated or scale-to-zero. The default is rendering.
	Level string
	// Device is a vendor, a profile's name or a profile's folder.
	Device string
	// Out is the report's folder, which must be new or empty. The default is a new one under assay-reports/.
	Out string
	// Key is the signing key, a file or env://NAME. The default is made once in the user's config folder.
	Key string

	// Kubeconfig and Context name a cluster. With neither, the run uses the embedded lab.
	Kubeconfig, Context string
	// Namespace is the namespace that the run creates and owns. The default is assay-ID.
	Namespace string
	// SecretsFrom is the namespace from which the Secrets that the profile names are copied.
	SecretsFrom string
	// Simulate puts the stub and the simulated device plugin on a named cluster.
	Simulate bool
	// Endpoint is an OpenAI server on this host, for the runtime level without Kubernetes.
	Endpoint string
	// Implementation is a file that describes another operator of the API.
	Implementation string

	// ScalerMode is external-push or metrics-api. The default is the profile's.
	ScalerMode string
	// MaxReplicas replaces the profile's scaling.max.
	MaxReplicas int
	// Extended adds the extended checks, which never change the level.
	Extended bool
	// Inject breaks a simulated run on purpose.
	Inject string
	// Workarounds are recorded in the report as the user declares them.
	Workarounds []string
	// Keep leaves the run's namespace, and the embedded lab, in place.
	Keep bool

	// ImageMirror is a registry, with an optional path, that takes the place of every image's own.
	ImageMirror string
	// OperatorImage, GatewayImage and StubImage are for a named cluster that lacks them.
	OperatorImage, GatewayImage, StubImage string
	// Candidate is an OCI image layout whose operator, gateway and stub the embedded lab runs.
	Candidate string
	// KEDAImages is a registry path, such as ghcr.io/kedacore, from which the lab takes KEDA instead of building it.
	KEDAImages string
	// LabDevices is the number of simulated devices. The default is enough for the profile.
	LabDevices int
}

// settings are Options that have been understood.
type settings struct {
	Options
	level          reports.Level
	scalerMode     v1alpha1.ScalerMode
	fault          faults.Fault
	implementation *implementation
}

func (s settings) namesCluster() bool { return s.Kubeconfig != "" || s.Context != "" }

// needsCluster is false where the reference operator's rendering, or an endpoint, is all that is judged.
func (s settings) needsCluster() bool {
	return s.implementation != nil || s.level.Includes(reports.LevelRuntime) && s.Endpoint == ""
}

func (s settings) needsOperator() bool {
	return s.implementation != nil || s.level.Includes(reports.LevelIntegrated)
}

func (s settings) usesLab() bool { return s.needsCluster() && !s.namesCluster() }

// understand checks all that can be checked without a cluster.
func (o Options) understand() (s settings, err error) {
	s.Options = o
	if s.level, err = reports.ParseLevel(cmp.Or(o.Level, string(reports.LevelRendering))); err != nil {
		return s, err
	}
	if o.Inject != "" {
		if s.fault, err = faults.Find(o.Inject); err != nil {
			return s, err
		}
	}
	if o.Implementation != "" {
		if s.implementation, err = loadImplementation(o.Implementation); err != nil {
			return s, err
		}
	}
	s.scalerMode = v1alpha1.ScalerMode(strings.ToLower(strings.TrimSpace(o.ScalerMode)))

	var problems []error
	refuse := func(wrong bool, format string, args ...any) {
		if wrong {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	refuse(s.scalerMode != "" && s.scalerMode != v1alpha1.ScalerExternalPush && s.scalerMode != v1alpha1.ScalerMetricsAPI,
		"unknown scaler mode %q: the modes are %s, %s", o.ScalerMode, v1alpha1.ScalerExternalPush, v1alpha1.ScalerMetricsAPI)
	refuse(o.MaxReplicas < 0 || o.MaxReplicas > mostReplicas, "max-replicas is %d, expected 1 to %d", o.MaxReplicas, mostReplicas)
	refuse(o.LabDevices < 0 || o.LabDevices > mostReplicas, "lab-devices is %d, expected 1 to %d", o.LabDevices, mostReplicas)
	refuse(o.Namespace != "" && (len(validation.IsDNS1123Label(o.Namespace)) > 0 || len(o.Namespace) > longestNamespace),
		"the namespace %q must be at most %d lower-case letters, digits and dashes", o.Namespace, longestNamespace)
	refuse(o.Extended && s.level != reports.LevelScaleToZero, "extended checks build on the top level; add -level=%s", reports.LevelScaleToZero)
	refuse(s.implementation != nil && !s.namesCluster(), "another implementation runs in a cluster of yours; name it with -kubeconfig or -context")
	refuse(s.namesCluster() && o.Candidate != "", "candidate is for the embedded lab; on a named cluster use -operator-image and -gateway-image")
	refuse(!s.namesCluster() && o.OperatorImage+o.GatewayImage+o.StubImage != "",
		"the lab builds its own images; operator-image, gateway-image and stub-image are for a named cluster, and candidate for the lab")
	refuse(s.namesCluster() && o.KEDAImages != "", "keda-images is for the embedded lab; a named cluster has its own KEDA")
	refuse(s.fault.Plugin != "" && !s.usesLab(), "the fault %s is in the lab's device plugin; leave out -kubeconfig, -context and -endpoint", s.fault.Name)
	if o.Inject != "" {
		refuse(!s.level.Includes(s.fault.FirstLevel()), "no check of the level %s could notice the fault %s; use -level=%s", s.level, s.fault.Name, s.fault.FirstLevel())
	}
	if o.Endpoint != "" {
		endpoint, err := url.Parse(o.Endpoint)
		refuse(err != nil || endpoint.Host == "" || endpoint.User != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https",
			"the endpoint must be a URL such as http://localhost:8000, without credentials; put a key in %s", endpointKeyVariable)
		refuse(s.level != reports.LevelRuntime, "an endpoint can show only the runtime level; add -level=%s", reports.LevelRuntime)
		refuse(s.namesCluster() || o.Simulate || o.Inject != "", "an endpoint needs no cluster; leave out -kubeconfig, -context, -simulate and -inject")
	}
	if o.ImageMirror != "" {
		_, err := name.NewRepository(strings.TrimSuffix(o.ImageMirror, "/") + "/image")
		refuse(err != nil || strings.Contains(o.ImageMirror, "://"), "image-mirror is %q, expected a registry with an optional path, such as registry.example/mirror", o.ImageMirror)
	}
	return s, errors.Join(problems...)
}

const (
	mostReplicas = 64
	// longestNamespace leaves room in a label for the names of runtimes, which start with it.
	longestNamespace = 40
	// endpointKeyVariable keeps the endpoint's bearer key out of the command line and the report.
	endpointKeyVariable = "ASSAY_ENDPOINT_KEY"
)
