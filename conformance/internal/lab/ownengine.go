package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// This file runs the profile's own engine and model, for Config.OwnEngine. The lab reaches no network, so this
// machine fetches both, and the lab's registry and hub serve them.

// lookupLimit is for asking a registry and a hub what they have.
const lookupLimit = 8 * time.Second

func (c Config) ownImage() string { return cmp.Or(c.EngineImage, workload.Main(c.Profile).Image()) }

// ownImageInLab keeps the path and the tag of the engine's image, as a mirror would.
func (c Config) ownImageInLab() string {
	reference, err := name.ParseReference(c.ownImage())
	if err != nil || engines.IsFolder(c.ownImage()) {
		return "engines/from-a-folder:lab"
	}
	return reference.Context().RepositoryStr() + ":" + cmp.Or(kube.ImageTag(c.ownImage()), "lab")
}

// ownHub is where this machine gets the profile's model.
func (c Config) ownHub() (kind hub.Kind, endpoint string) {
	kind, mirror, _ := workload.Main(c.Profile).Hub()
	return kind, cmp.Or(c.HubEndpoint, mirror, kind.Endpoint(os.Getenv))
}

// describeOwnModel returns nil if the user brings the weights.
func (c Config) describeOwnModel(ctx context.Context) (*hub.Model, error) {
	if c.WithoutHub {
		return nil, nil
	}
	kind, endpoint := c.ownHub()
	model, err := kind.Describe(ctx, endpoint, c.Profile.ModelID(), workload.Main(c.Profile).Model().Revision)
	if err != nil {
		return nil, fmt.Errorf("cannot get the model %s from %s: %w; name a mirror with -hub-endpoint, "+
			"or a folder that holds the model with -weights", c.Profile.ModelID(), endpoint, err)
	}
	return &model, nil
}

// checkOwnEngine returns why this machine cannot get the image and the model, or has no room for them.
func (c Config) checkOwnEngine(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lookupLimit)
	defer cancel()
	var image, toPull int64
	var imageErr error
	var lookups sync.WaitGroup
	lookups.Go(func() { image, toPull, imageErr = engines.Size(ctx, c.ownImage()) })
	model, modelErr := c.describeOwnModel(ctx)
	lookups.Wait()

	const (
		// The lab holds an image's layers while it unpacks them, to about two and a half times their size.
		imageCopies = 3.5
		// The runtime level's pod and the service's cache each have the weights.
		weightsCopies = 2
		// forTheRest is the lab's programs, its own images and its logs.
		forTheRest = 2 << 30
	)
	needed := forTheRest + toPull + int64(imageCopies*float64(image)) + weightsCopies*c.WeightsBytes
	if model != nil {
		needed += weightsCopies * model.Size()
	}
	if model != nil && !model.Cached() {
		needed += model.Size()
	}
	return errors.Join(imageErr, modelErr, checkDisk(needed))
}

// checkDisk looks at the disk that has Assay's cache, or will have it.
func checkDisk(needed int64) error {
	cache, err := programs.CacheDir()
	if err != nil {
		return err
	}
	var disk unix.Statfs_t
	for dir := cache; unix.Statfs(dir, &disk) != nil && dir != "/"; {
		dir = filepath.Dir(dir)
	}
	const gib = float64(1 << 30)
	if free := float64(disk.Bavail) * float64(disk.Bsize); free < float64(needed) {
		return fmt.Errorf("the engine's image and the model need about %.1f GiB in %s, which has %.1f GiB free; "+
			"make room, or set ASSAY_CACHE_DIR to a folder on a larger disk", float64(needed)/gib, cache, free/gib)
	}
	return nil
}

// prepareOwnEngine pulls the image. The model's folder stays empty until FetchModel.
func (c Config) prepareOwnEngine(ctx context.Context) (prepared preparedEngine, err error) {
	prepared.model, err = c.describeOwnModel(ctx)
	if err == nil && prepared.model != nil {
		prepared.modelDir, err = prepared.model.MakeDir()
	}
	if err != nil {
		return prepared, err
	}
	prepared.name = c.ownImageInLab()
	prepared.image, err = engines.Load(ctx, c.ownImage(), c.Progress)
	return prepared, err
}

// FetchModel downloads the profile's own model, which the lab's hub then serves. It is a step of its own, so that a run
// can first find out whether the devices work. It does nothing in a lab that needs no such model.
func (l *Lab) FetchModel(ctx context.Context) error {
	if !l.config.OwnEngine || l.model == nil {
		return nil
	}
	_, endpoint := l.config.ownHub()
	_, err := l.model.Fetch(ctx, endpoint, l.config.Progress)
	return err
}

// withOwnEngine is the profile with the lab's copies of its image and its model, at a size that fits the machine.
func (l *Lab) withOwnEngine(profile *devices.Profile) *devices.Profile {
	running := workload.Edit(profile, func(m workload.Spec) { m.SetImage(l.Images.Engine) })
	service := &running.Service.Spec
	// The lab has no vendor's plugin or container runtime, no logins and one kind of storage.
	running.PluginPods = nil
	running.Runtime.Spec.Accelerator.RuntimeClassName = ""
	service.ImagePullSecrets, service.Cache.StorageClassName = nil, nil
	if l.model != nil {
		// Most releases of ModelScope's client speak only HTTPS, so pods get every model in Hugging Face's way.
		source := v1alpha1.ModelSource{URI: "hf://" + l.model.ID}
		if service.Model.Source.Revision != "" {
			source.Revision = l.model.Revision
		}
		service.Model.Source = source
		workload.Written(running).SetHub(hub.HuggingFace, node.HubEndpoint)
	}
	if fit, _ := l.config.Machine.Fit(profile); fit.Change != "" { // Check has refused a machine that is too small
		service.Scaling.Max = fit.Replicas
		service.Resources.CPU, service.Resources.Memory = &fit.CPU, &fit.Memory
		for _, list := range []corev1.ResourceList{service.Resources.Requests, service.Resources.Limits} {
			delete(list, corev1.ResourceCPU)
			delete(list, corev1.ResourceMemory)
		}
	}
	return running
}

// ownOrigins says where this machine got the image and the model.
func (c Config) ownOrigins(model *hub.Model) (image, weights string) {
	image = c.ownImage()
	if engines.IsFolder(image) {
		image = "a folder, in place of the profile's image"
	}
	if model != nil {
		kind, endpoint := c.ownHub()
		weights = fmt.Sprintf("%s at %s", kind, endpoint)
	}
	if model != nil && model.ModelScopeRevision != "" {
		weights += ", which names no commit, so the revision is a digest of the files' checksums"
	}
	return image, weights
}
