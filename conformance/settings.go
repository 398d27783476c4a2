package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"k8s.io/apimachinery/pkg/util/validation"

	"k8s.io/client-go/util/homedir"

	"github.com/assay-project/assay/conformance/internal/engines"
	"github.com/assay-project/assay/conformance/internal/faults"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// settings are Options that have been understood.
type settings struct {
	Options
	level          reports.Level
	scalerMode     v1alpha1.ScalerMode
	fault          faults.Fault
	implementation *implementation
	// engine is nil unless the lab runs a real one.
	engine *engines.Real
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
	for _, path := range []*string{&o.Device, &o.Out, &o.Key, &o.Kubeconfig, &o.Implementation, &o.Candidate, &o.EngineImage} {
		*path = fromHome(*path)
	}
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
	if s.engine, err = engines.Parse(o.Engine); err != nil {
		return s, err
	}
	if o.HubEndpoint != "" {
		if s.HubEndpoint, err = hub.ParseEndpoint(o.HubEndpoint); err != nil {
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
	refuse(o.Level == "" && s.namesCluster() && s.implementation == nil,
		"a cluster is named, but no level, and the default one uses no cluster; add -level=%s", reports.LevelScaleToZero)
	refuse(o.Extended && s.level != reports.LevelScaleToZero, "extended checks build on the top level; add -level=%s", reports.LevelScaleToZero)
	refuse(s.implementation != nil && !s.namesCluster(), "another implementation runs in a cluster of yours; name it with -kubeconfig or -context")
	refuse(s.namesCluster() && o.Candidate != "", "candidate is for the embedded lab; on a named cluster use -operator-image and -gateway-image")
	refuse(!s.namesCluster() && o.OperatorImage+o.GatewayImage+o.StubImage != "",
		"the lab builds its own images; operator-image, gateway-image and stub-image are for a named cluster, and candidate for the lab")
	refuse(s.namesCluster() && o.KEDAImages != "", "keda-images is for the embedded lab; a named cluster has its own KEDA")
	refuse(s.fault.Plugin != "" && !s.usesLab(), "the fault %s is in the lab's device plugin; leave out -kubeconfig, -context and -endpoint", s.fault.Name)
	refuse(s.engine != nil && (s.namesCluster() || o.Endpoint != ""),
		"engine is for the embedded lab; a named cluster runs the profile's own engine, and an endpoint is one already")
	refuse(s.engine == nil && o.Engine != "" && (s.namesCluster() && !o.Simulate || o.Endpoint != ""),
		"engine is for the embedded lab; to run the stub on a named cluster, use -simulate")
	refuse(s.engine != nil && !s.level.Includes(reports.LevelRuntime),
		"the level %s runs no engine; add -level=%s", s.level, reports.LevelScaleToZero)
	refuse(s.engine == nil && o.EngineImage != "", "%w", engines.ErrImageWithoutEngine)
	refuse(s.engine != nil && s.fault.NeedsStub, "the fault %s needs the stub; leave out -engine", s.fault.Name)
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

// fromHome expands a leading ~/, which no shell does in a file or after an equals sign.
func fromHome(path string) string {
	if below, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(homedir.HomeDir(), below)
	}
	return path
}

const (
	mostReplicas = 64
	// longestNamespace leaves room in a label for the names of runtimes, which start with it.
	longestNamespace = 40
	// endpointKeyVariable keeps the endpoint's bearer key out of the command line and the report.
	endpointKeyVariable = "ASSAY_ENDPOINT_KEY"
)
