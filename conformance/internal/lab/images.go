package lab

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/programs"
)

// RegistryInPods is the name under which pods pull from the lab's registry.
const RegistryInPods = node.Registry

// Images are references of the form repository:tag@digest.
type Images struct {
	Operator, Gateway, Stub   string
	KEDAOperator, KEDAAdapter string
	// Engine is set if the lab has a real one.
	Engine string
	// Model is set if it stands in for the profile's oci:// model.
	Model string
}

// pushImages fills the lab's registry, which the caller reaches at registry.
func pushImages(ctx context.Context, registry, binaries string, config Config) (images Images, err error) {
	keda, err := programs.KEDA.Dir()
	if err != nil {
		return images, err
	}
	built := func(image build.Image) func() (build.Artifact, error) {
		image.Arch = runtime.GOARCH
		return func() (build.Artifact, error) { return image.Build() }
	}
	ours := func(command build.Command) func() (build.Artifact, error) {
		if config.Candidate != "" {
			return func() (build.Artifact, error) { return build.FromLayout(config.Candidate, command) }
		}
		return built(build.ImageOf(command, binaries))
	}
	kedaOperator := built(build.Image{Binary: filepath.Join(keda, "bin/operator"), Path: "/keda"})
	kedaAdapter := built(build.Image{Binary: filepath.Join(keda, "bin/adapter"), Path: "/keda-adapter"})
	if config.KEDAImages != "" {
		ready := KEDAImages(config.KEDAImages)
		kedaOperator, kedaAdapter = pulled(ctx, ready[0]), pulled(ctx, ready[1])
	}
	sandbox := build.ImageOf(build.Stub, binaries)
	sandbox.Args = []string{"pause"}

	type wanted struct {
		name      string
		load      func() (build.Artifact, error)
		reference *string
	}
	all := []wanted{
		{strings.TrimPrefix(node.SandboxImage, node.Registry+"/"), built(sandbox), new(string)},
		{"assay/stub:lab", ours(build.Stub), &images.Stub},
		{"assay/operator:lab", ours(build.Operator), &images.Operator},
		{"assay/gateway:lab", ours(build.Gateway), &images.Gateway},
	}
	if !config.WithoutKEDA {
		names := KEDAImages("kedacore")
		all = append(all,
			wanted{names[0], kedaOperator, &images.KEDAOperator},
			wanted{names[1], kedaAdapter, &images.KEDAAdapter})
	}
	for _, image := range all {
		artifact, err := image.load()
		if err == nil {
			*image.reference, err = push(ctx, registry, image.name, artifact)
		}
		if err != nil {
			return images, fmt.Errorf("push %s: %w", image.name, err)
		}
	}
	images.Model, err = pushStandInModel(ctx, registry, config)
	return images, err
}

// KEDAImages names KEDA's operator and metrics adapter, at the lab's version, under a registry path.
func KEDAImages(path string) []string {
	return []string{path + "/keda:" + programs.KEDAVersion, path + "/keda-metrics-apiserver:" + programs.KEDAVersion}
}

func pulled(ctx context.Context, image string) func() (build.Artifact, error) {
	return func() (build.Artifact, error) {
		reference, err := name.ParseReference(image)
		if err != nil {
			return nil, err
		}
		return remote.Image(reference, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain),
			remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	}
}

func push(ctx context.Context, registry, image string, artifact build.Artifact) (reference string, err error) {
	tag, err := name.NewTag(registry+"/"+image, name.Insecure)
	if err != nil {
		return "", err
	}
	if err := remote.Push(tag, artifact, remote.WithContext(ctx)); err != nil {
		return "", err
	}
	digest, err := partial.Digest(artifact)
	return fmt.Sprintf("%s/%s@%s", node.Registry, image, digest), err
}
