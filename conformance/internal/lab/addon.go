package lab

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/programs"
)

// addOn is another maker's control plane, which the lab installs only if one of its CRDs is asked for.
type addOn struct {
	name string
	// tag is its version, as its maker's images have it.
	tag  string
	crds []string
	// programs holds its controllers, and manifests its maker's description of them.
	programs, manifests programs.Package
	// controllers is keyed by Deployment.
	controllers map[string]controller
	// install returns when the add-on is ready. dir is the folder of manifests, and images is keyed by Deployment.
	install func(ctx context.Context, cluster *kube.Cluster, dir string, images map[string]string) error
}

// controller is a program of an add-on, and the name of its maker's image of it.
type controller struct{ program, repository string }

var allAddOns = []addOn{httpAddOn, kserve}

// operatorCRDs are those of the reference operator's chart.
var operatorCRDs = []string{
	"llmservices.serving.noctaya.io", "inferenceruntimes.serving.noctaya.io", "modelrouters.serving.assay.dev",
	"hardwareprofiles.infrastructure.opendatahub.io",
}

func (a addOn) String() string { return a.name + " " + a.tag }

func (a addOn) serves(crd string) bool { return slices.Contains(a.crds, crd) }

// addOns returns those that this lab runs.
func (c Config) addOns() (wanted []addOn) {
	for _, each := range allAddOns {
		if !c.WithoutKEDA && slices.ContainsFunc(c.CRDs, each.serves) {
			wanted = append(wanted, each)
		}
	}
	return wanted
}

func (c Config) checkCRDs() error {
	provided := slices.Concat(kedaCRDs, operatorCRDs)
	for _, each := range allAddOns {
		provided = append(provided, each.crds...)
	}
	for _, crd := range c.CRDs {
		if !slices.Contains(provided, crd) {
			return fmt.Errorf("the lab has no controller for the CRD %q; "+
				"name a cluster that has it, with -kubeconfig or -context", crd)
		}
	}
	return nil
}

// installAddOns needs KEDA, since each add-on looks for KEDA's API only as it starts.
func (l *Lab) installAddOns(ctx context.Context, cluster *kube.Cluster, addOns []addOn) error {
	installs, ctx := errgroup.WithContext(ctx)
	for _, each := range addOns {
		installs.Go(func() error {
			if err := each.run(ctx, cluster, l.Registry); err != nil {
				return fmt.Errorf("install %s: %w", each, err)
			}
			return nil
		})
	}
	return installs.Wait()
}

func (a addOn) run(ctx context.Context, cluster *kube.Cluster, registry string) error {
	images, err := a.pushImages(ctx, registry)
	if err != nil {
		return err
	}
	dir, err := a.manifests.Dir()
	if err != nil {
		return err
	}
	return a.install(ctx, cluster, dir, images)
}

func (a addOn) pushImages(ctx context.Context, registry string) (map[string]string, error) {
	dir, err := a.programs.Dir()
	if err != nil {
		return nil, err
	}
	images := map[string]string{}
	for deployment, c := range a.controllers {
		binary := filepath.Join(dir, "bin", c.program)
		image, err := build.Image{Binary: binary, Path: "/" + c.program, Arch: runtime.GOARCH}.Build()
		if err != nil {
			return nil, err
		}
		images[deployment], err = push(ctx, registry, c.repository+":"+a.tag, image)
		if err != nil {
			return nil, fmt.Errorf("push %s: %w", c.repository, err)
		}
	}
	return images, nil
}
