// Package lab runs a real Kubernetes with real KEDA, the reference operator and accelerators, which are simulated
// or this machine's, in private Linux namespaces.
// It needs no Docker and no root, changes nothing on
// the host, and ends with the process that started it, however that ends.
package lab

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
	"github.com/assay-project/assay/conformance/internal/lab/machine"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya/helm"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// startLimit bounds each step of a start. It is far above the usual time, for busy machines.
const startLimit = 3 * time.Minute

// The files in the folder of a lab that Up started.
const (
	KubeconfigFile = "kubeconfig"
	// RuntimeFile holds an InferenceRuntime that works in this lab, named after its engine.
	RuntimeFile = "runtime.yaml"
	// ServiceFile holds an LLMService named demo that uses that runtime.
	ServiceFile = "service.yaml"
	LogFile     = "lab.log"
)

// Lab is a running lab.
type Lab struct {
	// Kubeconfig gives an administrator's access, through the caller's loopback.
	Kubeconfig []byte
	// Images are pullable by digest inside the lab.
	Images Images
	// Registry is where the caller reaches the registry that pods know as localhost:5000.
	Registry string
	// Origins says where containerd, KEDA and the stack's controllers came from.
	Origins Origins
	// Startup is the time from the node's start to ready, without installing and compiling.
	Startup time.Duration

	process *process
	config  Config
	// model is the one that the lab's hub serves, or nil.
	model *hub.Model
}

// Running returns a profile as it runs in this lab: on its devices, with its engine.
func (l *Lab) Running(profile *devices.Profile) *devices.Profile {
	var running *devices.Profile
	switch engine := l.config.Engine; {
	case l.config.OwnEngine:
		running = l.withOwnEngine(profile)
	case engine != nil && l.model != nil:
		running = engine.Behind(profile, l.Images.Engine, node.HubEndpoint)
	case engine != nil:
		running = engine.Behind(profile, l.Images.Engine, "")
	default:
		running = profile.Simulated(l.Images.Stub)
	}
	if l.config.Machine != nil && !l.config.OwnEngine {
		onRealDevices(running, profile)
	}
	if l.Images.Model != "" {
		running.Service.Spec.Model.Source.URI = "oci://" + l.Images.Model
	}
	running.Service.Spec.Model.Source.SecretRef = nil                 // nothing in the lab asks for a token
	running.Runtime.Spec.Accelerator.Scheduler = v1alpha1.Scheduler{} // the lab has only Kubernetes' own
	return running
}

// Start installs what is missing and returns when the lab is ready. ctx governs only the start.
func Start(ctx context.Context, config Config) (*Lab, error) {
	log, err := programs.NamelessFile()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	return start(ctx, config, log)
}

// Stop ends the lab, and returns when nothing of it is left.
func (l *Lab) Stop() { l.process.stop() }

func start(ctx context.Context, config Config, log *os.File) (*Lab, error) {
	if config.Progress == nil {
		config.Progress = func(string) {}
	}
	if err := config.Check(); err != nil {
		return nil, err
	}
	// These come first: they are what a host most likely cannot have, and the builds below take long.
	var recipe machine.Recipe
	var err error
	if config.Machine != nil {
		recipe, err = config.Machine.Recipe(ctx, config.Progress)
		if err != nil {
			return nil, err
		}
	}
	engine, err := config.prepareEngine(ctx)
	if err != nil {
		return nil, err
	}
	binaries, release, err := config.setUp(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	origins, err := config.origins()
	if err != nil {
		return nil, err
	}
	spec, err := config.nodeSpec(binaries)
	if err != nil {
		return nil, err
	}
	spec.Model, spec.ModelDir = engine.model, engine.modelDir
	var closedDevices []string
	if config.Machine != nil {
		origins.Devices = recipe.Origin
		closedDevices, err = config.addRealDevices(&spec, recipe)
		if err != nil {
			return nil, err
		}
	}
	if config.OwnEngine {
		origins.Image, origins.Model = config.ownOrigins(engine.model)
	}
	var disk *disk
	if engine.image != nil {
		spec.LayerFiles = engine.image.LayerFiles
		if disk, err = newDisk(ctx); err != nil {
			return nil, fmt.Errorf("make the lab's disk: %w", err)
		}
		defer disk.lock.Close()
	}

	config.Progress("starting Kubernetes " + programs.KubernetesVersion)
	began := time.Now()
	process, err := startProcess(filepath.Join(binaries, build.LabNode.Name()), spec, disk, closedDevices, log)
	if err != nil {
		return nil, err
	}
	lab := &Lab{process: process, Registry: process.registry, Origins: origins, config: config, model: engine.model}
	if err := lab.populate(ctx, config, binaries, engine); err != nil {
		process.stop()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, process.explain(fmt.Errorf("start the lab: %w", err))
	}
	lab.Startup = time.Since(began)
	config.Progress(fmt.Sprintf("the lab is ready after %.1f s", lab.Startup.Seconds()))
	return lab, nil
}

func (l *Lab) populate(ctx context.Context, config Config, binaries string, engine preparedEngine) error {
	boot, bootCtx := errgroup.WithContext(ctx)
	boot.Go(func() (err error) {
		limited, cancel := context.WithTimeout(bootCtx, startLimit)
		defer cancel()
		l.Kubeconfig, err = l.process.kubeconfig(limited)
		return err
	})
	boot.Go(func() (err error) {
		l.Images, err = pushImages(bootCtx, l.Registry, binaries, config)
		return err
	})
	if err := boot.Wait(); err != nil {
		return err
	}
	cluster, err := kube.Connect(l.Kubeconfig)
	if err != nil {
		return err
	}
	if err := configureCluster(ctx, cluster, l.Registry, config.storageClass()); err != nil {
		return err
	}

	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return config.awaitNodes(ctx, cluster) })
	if !config.WithoutKEDA {
		config.Progress("starting KEDA " + programs.KEDAVersion)
		images := map[string]string{kedaOperator: l.Images.KEDAOperator, kedaAdapter: l.Images.KEDAAdapter}
		for _, each := range config.addOns() {
			config.Progress("starting " + each.String())
		}
		parts.Go(func() error {
			if err := installKEDA(ctx, cluster, images); err != nil {
				return err
			}
			return l.installAddOns(ctx, cluster, config.addOns())
		})
	}
	if config.Machine != nil {
		selector := workload.Main(l.Running(config.Profile)).NodeSelector()
		parts.Go(func() error { return config.awaitRealDevices(ctx, cluster, selector) })
	} else {
		config.Progress("starting the simulated " + config.Profile.Name)
		plugin := config.plugin(l.Images.Stub)
		parts.Go(func() error { return simulateDevices(ctx, cluster, plugin, config.deviceNodes()) })
	}
	if engine.image != nil {
		parts.Go(func() (err error) {
			l.Images.Engine, err = push(ctx, l.Registry, engine.name, engine.image.Image)
			return err
		})
	}
	if !config.WithoutOperator {
		parts.Go(func() error { return l.installOperator(ctx, cluster, config) })
	}
	return parts.Wait()
}

func (l *Lab) installOperator(ctx context.Context, cluster *kube.Cluster, config Config) error {
	installer, err := helm.Find(ctx, config.Progress, l.Kubeconfig)
	if err != nil {
		return err
	}
	if err := installer.Install(ctx, helm.Values{
		Replicas: 1, Operator: helm.Component{Image: l.Images.Operator}, Gateway: helm.Component{Image: l.Images.Gateway},
	}); err != nil {
		return err
	}
	return kube.Await(ctx, "the operator to be ready", startLimit, cluster.RolledOut(helm.Namespace, helm.Deployment))
}
