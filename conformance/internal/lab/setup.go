package lab

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/programs"
)

// Origins says, for a report, whether a program is its maker's release, or how it was built.
type Origins struct {
	Containerd string
	// KEDA is empty in a lab without it.
	KEDA string
	// Stack names each control plane that [Config.CRDs] added, with its origin. It is empty if they added none.
	Stack string
	// Devices says where the recipe for real devices came from. Image and Model are for the profile's own engine.
	Devices, Image, Model string
}

// SetUpTime estimates what Start must spend on installing and compiling before the node starts.
func (c Config) SetUpTime(ctx context.Context) time.Duration {
	needed := programs.InstallTime(c.packages()...)
	if !build.Built(ctx) {
		needed += 2 * time.Minute
	}
	if c.OwnEngine {
		needed += engines.PullTime(c.ownImage())
	}
	if c.Engine != nil {
		needed += c.Engine.SetUpTime(c.EngineImage)
	}
	if c.servesHub() && !engines.Model.Cached() {
		needed += time.Minute
	}
	return needed
}

func (c Config) packages() []programs.Package {
	packages := slices.DeleteFunc(slices.Clone(programs.Lab), func(p programs.Package) bool {
		return p.Name == programs.KEDA.Name && (c.KEDAImages != "" || c.WithoutKEDA)
	})
	for _, each := range c.addOns() {
		packages = append(packages, each.manifests, each.programs)
	}
	return packages
}

// setUp installs the lab's programs while it builds Assay's own, and returns what [build.Binaries] does.
func (c Config) setUp(ctx context.Context) (binaries string, release func(), err error) {
	progress := programs.OneAtATime(c.Progress)
	steps, ctx := errgroup.WithContext(ctx)
	steps.Go(func() error { return programs.Install(ctx, progress, c.packages()...) })
	steps.Go(func() (err error) {
		binaries, release, err = build.Binaries(ctx, progress)
		return err
	})
	err = steps.Wait()
	if err != nil && release != nil {
		release()
	}
	return binaries, release, err
}

func (c Config) origins() (origins Origins, err error) {
	origins.Containerd, err = programs.Containerd.Origin()
	switch {
	case err != nil || c.WithoutKEDA:
	case c.KEDAImages != "":
		origins.KEDA = "the images in " + c.KEDAImages
	default:
		origins.KEDA, err = programs.KEDA.Origin()
	}
	if err != nil {
		return origins, err
	}
	origins.Stack, err = c.stackOrigin()
	return origins, err
}

func (c Config) stackOrigin() (string, error) {
	var parts []string
	for _, each := range c.addOns() {
		origin, err := each.programs.Origin()
		if err != nil {
			return "", err
		}
		parts = append(parts, each.String()+": "+origin)
	}
	return strings.Join(parts, "; "), nil
}
