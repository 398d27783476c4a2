package conformance

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/assay-project/assay/conformance/internal/build"
	"github.com/assay-project/assay/conformance/internal/engines"
	"github.com/assay-project/assay/conformance/internal/imagefacts"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// Images lists every image that a run with these options pulls on a named cluster that has no operator
// yet, and any ready-made images of KEDA and of a real engine for the lab, after any mirror is applied.
// It contacts nothing.
func Images(options Options) ([]string, error) {
	engine, err := engines.Parse(options.Engine)
	if err != nil {
		return nil, err
	}
	forLab := settings{Options: options, engine: engine}
	kedaImages, engineImage := forLab.kedaImages(), forLab.engineImage()
	options.Level = cmp.Or(options.Level, string(reports.LevelRendering))
	options.Context = cmp.Or(options.Context, "any")
	options.KEDAImages, options.Engine, options.EngineImage = "", "", ""
	s, err := options.understand()
	if err != nil {
		return nil, err
	}
	profile, err := devices.Select(s.Device, nil)
	if err != nil {
		return nil, err
	}
	var images []string
	if s.level.Includes(reports.LevelRuntime) && s.Simulate {
		images = append(images, s.imageOf(build.Stub))
	} else if s.level.Includes(reports.LevelRuntime) {
		images = append(images, mirrored(s.ImageMirror, profile.Runtime.Spec.Container.Image))
	}
	if s.needsOperator() && s.implementation == nil {
		images = append(images, s.imageOf(build.Operator), s.imageOf(build.Gateway))
	}
	if kedaImages != "" {
		images = append(images, lab.KEDAImages(kedaImages)...)
	}
	if engineImage != "" && !engines.IsFolder(engineImage) {
		images = append(images, engineImage)
	}
	return images, nil
}

// imageOf is the image of one of Assay's commands on a named cluster: the user's, or this version's release.
func (s settings) imageOf(command build.Command) string {
	chosen := map[build.Command]string{build.Operator: s.OperatorImage, build.Gateway: s.GatewayImage, build.Stub: s.StubImage}
	return mirrored(s.ImageMirror, cmp.Or(chosen[command], command.Repository()+":"+build.Version()))
}

// kedaImages is the registry path of ready-made KEDA images, or "" if the lab is to build them.
func (s settings) kedaImages() string {
	if s.KEDAImages == "" {
		return ""
	}
	return path.Dir(mirrored(s.ImageMirror, strings.TrimSuffix(s.KEDAImages, "/")+"/keda"))
}

// engineImage is the ready-made image that the lab's real engine runs from, or "" if the lab is to build it.
func (s settings) engineImage() string {
	if s.engine == nil {
		return ""
	}
	image := cmp.Or(s.EngineImage, s.engine.MakersImage)
	if image == "" || engines.IsFolder(image) {
		return image
	}
	return mirrored(s.ImageMirror, image)
}

// mirrored puts mirror in place of the image's registry, and keeps its path, tag and digest.
func mirrored(mirror, image string) string {
	mirror = strings.TrimSuffix(mirror, "/")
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

// registries looks images up as the cluster would, also in a registry that only the cluster knows as localhost.
func (st *stage) registries(ctx context.Context) *imagefacts.Recorder {
	options := imagefacts.Options{Redactor: st.redactor}
	if local := st.cluster.LocalRegistry(ctx); local.Host != "" && local.HostFromContainerRuntime != "" {
		options.Hosts = map[string]string{local.HostFromContainerRuntime: local.Host}
	}
	return imagefacts.New(options)
}
