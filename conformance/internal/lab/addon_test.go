package lab

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/assay-project/assay/internal/programs"
)

const (
	scaledObjects     = "scaledobjects.keda.sh"
	interceptorRoutes = "interceptorroutes.http.keda.sh"
	inferenceServices = "inferenceservices.serving.kserve.io"
)

func TestOnlyTheAddOnsThatARunAsksForAreInstalled(t *testing.T) {
	http := []string{programs.HTTPAddOnManifests.Name, programs.HTTPAddOn.Name}
	both := slices.Concat(http, []string{programs.KServeCharts.Name, programs.KServe.Name})
	for name, c := range map[string]struct {
		config Config
		want   []string
	}{
		"nothing":            {Config{}, nil},
		"what every lab has": {Config{CRDs: []string{scaledObjects, "llmservices.serving.noctaya.io"}}, nil},
		"two CRDs of one":    {Config{CRDs: []string{interceptorRoutes, "httpscaledobjects.http.keda.sh"}}, http},
		"both":               {Config{CRDs: []string{inferenceServices, scaledObjects, interceptorRoutes}}, both},
		"only plain pods":    {Config{CRDs: []string{interceptorRoutes}, WithoutKEDA: true}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(c.config.checkCRDs()).To(Succeed())
			var added []string
			for _, p := range c.config.packages() {
				same := func(usual programs.Package) bool { return usual.Name == p.Name }
				if !slices.ContainsFunc(programs.Lab, same) {
					added = append(added, p.Name)
				}
			}
			g.Expect(added).To(Equal(c.want))
		})
	}
}

func TestACRDThatTheLabCannotProvideIsRefusedWithTheWayOn(t *testing.T) {
	err := Config{CRDs: []string{inferenceServices, "services.serving.knative.dev"}}.Check()
	NewWithT(t).Expect(err).To(MatchError(And(
		ContainSubstring(`"services.serving.knative.dev"`),
		ContainSubstring("name a cluster that has it"),
	)))
}

func TestTheListsOfCRDsMatchTheManifests(t *testing.T) {
	for name, c := range map[string]struct {
		manifests programs.Package
		listed    []string
	}{
		"KEDA":            {programs.KEDAManifests, kedaCRDs},
		"the HTTP add-on": {programs.HTTPAddOnManifests, httpAddOn.crds},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			dir, err := c.manifests.Dir()
			g.Expect(err).NotTo(HaveOccurred())
			crds, err := readKEDAManifests(dir, "crd/bases/*.yaml")
			g.Expect(err).NotTo(HaveOccurred(), "run: make setup")
			g.Expect(crds).To(WithTransform(names, ConsistOf(c.listed)))
		})
	}
}

func names(objects []*unstructured.Unstructured) (names []string) {
	for _, object := range objects {
		names = append(names, object.GetName())
	}
	return names
}
