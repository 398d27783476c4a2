package config

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// Images lists every image that a run pulls on a named cluster that has no operator yet, and any ready-made images
// of KEDA and of a real engine for the lab, after any mirror is applied. It contacts nothing.
func Images(options Options) ([]string, error) {
	forLab, err := labImages(options)
	if err != nil {
		return nil, err
	}
	if options.Host {
		return hostImages(options, forLab)
	}
	options.Level = cmp.Or(options.Level, string(reports.LevelRendering))
	options.Context = cmp.Or(options.Context, "any")
	options.KEDAImages, options.Engine, options.EngineImage = "", "", ""
	c, err := Parse(options, nil)
	if err != nil {
		return nil, err
	}
	profile, err := devices.Select(c.Device, nil)
	if err != nil {
		return nil, err
	}

	var images []string
	switch {
	case !c.Level.Includes(reports.LevelRuntime):
	case c.Simulate:
		images = append(images, c.ImageOf(build.Stub))
	default:
		images = append(images, c.Mirrored(workload.Main(profile).Image()))
	}
	if c.Needs.Stack && c.Stack.Reference {
		images = append(images, c.ImageOf(build.Operator), c.ImageOf(build.Gateway))
	}
	if c.Level.Includes(reports.LevelRuntime) {
		images = c.withImagesForWeights(images, profile)
	}
	return append(images, forLab...), nil
}

// hostImages adds the profile's image, which is all that a run on this machine's devices pulls besides.
func hostImages(options Options, forLab []string) ([]string, error) {
	c, err := Parse(options, nil)
	if err != nil || !c.RunsOwnEngine() || c.EngineImage != "" {
		return forLab, err
	}
	profile, err := devices.Select(c.Device, nil)
	if err != nil {
		return nil, err
	}
	return append(forLab, c.Mirrored(workload.Main(profile).Image())), nil
}

// withImagesForWeights adds an oci:// model, and the operator's image, which handles every model that is from no hub.
func (c Config) withImagesForWeights(images []string, selected *devices.Profile) []string {
	m := workload.Main(selected).Altered(c.ApplyOffline)
	_, _, fromHub := m.Hub()
	if operator := c.ImageOf(build.Operator); !fromHub && !slices.Contains(images, operator) {
		images = append(images, operator)
	}
	if model := m.WeightsImage(); model != "" {
		images = append(images, model)
	}
	return images
}

func labImages(options Options) (images []string, err error) {
	c := Config{Options: options}
	c.RealEngine, err = engines.Parse(options.Engine)
	if path := c.KEDAPath(); path != "" {
		images = lab.KEDAImages(path)
	}
	if image := c.RealEngineImage(); image != "" && !engines.IsFolder(image) {
		images = append(images, image)
	}
	return images, err
}

// ImageOf is the image of one of Assay's commands on a named cluster: the user's, or this version's release.
func (c Config) ImageOf(command build.Command) string {
	chosen := map[build.Command]string{
		build.Operator: c.OperatorImage, build.Gateway: c.GatewayImage, build.Stub: c.StubImage,
	}
	return c.Mirrored(cmp.Or(chosen[command], command.Repository()+":"+build.Version()))
}

// KEDAPath is the registry path of ready-made KEDA images, or "" if the lab is to build them.
func (c Config) KEDAPath() string {
	if c.KEDAImages == "" {
		return ""
	}
	return path.Dir(c.Mirrored(strings.TrimSuffix(c.KEDAImages, "/") + "/keda"))
}

// RealEngineImage is the ready-made image that the lab's real engine runs from, or "" if the lab is to build it
// or to use the profile's.
func (c Config) RealEngineImage() string {
	image := c.EngineImage
	if c.RealEngine != nil {
		image = cmp.Or(image, c.RealEngine.MakersImage)
	}
	if image == "" || engines.IsFolder(image) {
		return image
	}
	return c.Mirrored(image)
}

// CheckMirror refuses a value of -image-mirror below which no image can be named.
func CheckMirror(mirror string) error {
	_, err := name.NewRepository(strings.TrimSuffix(mirror, "/") + "/image")
	if err != nil || strings.Contains(mirror, "://") {
		return fmt.Errorf("image-mirror is %q, expected a registry with an optional path, "+
			"such as registry.example/mirror", mirror)
	}
	return nil
}

// Mirrored puts the user's mirror, if any, in place of the image's registry, and keeps its path, tag and digest.
func (c Config) Mirrored(image string) string {
	mirror := strings.TrimSuffix(c.ImageMirror, "/")
	reference, err := name.ParseReference(image)
	if mirror == "" || err != nil || strings.HasPrefix(image, mirror+"/") {
		return image
	}
	moved := mirror + "/" + reference.Context().RepositoryStr()
	if tag := kube.ImageTag(image); tag != "" {
		moved += ":" + tag
	}
	if digest, pinned := reference.(name.Digest); pinned {
		moved += "@" + digest.DigestStr()
	}
	return moved
}
