// Package lab runs a real Kubernetes with real KEDA, the reference operator and simulated
// accelerators, in private Linux namespaces. It needs no Docker and no root, changes nothing on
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
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya/helm"
	"github.com/assay-project/assay/devices"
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
	engine  *engines.Real
	workers []string
	// hubEndpoint is where pods find the lab's hub, or "" if it serves none.
	hubEndpoint string
}

// Running returns a profile as it runs in this lab: on simulated devices, with the lab's engine.
func (l *Lab) Running(profile *devices.Profile) *devices.Profile {
	var running *devices.Profile
	if l.engine != nil {
		running = l.engine.Behind(profile, l.Images.Engine, l.hubEndpoint)
	} else {
		running = profile.Simulated(l.Images.Stub)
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
	if config.servesHub() {
		spec.Model, spec.ModelDir = &engines.Model, engine.modelDir
	}
	var disk *disk
	if config.Engine != nil {
		spec.LayerFiles = engine.image.LayerFiles
		if disk, err = newDisk(ctx); err != nil {
			return nil, fmt.Errorf("make the lab's disk: %w", err)
		}
		defer disk.lock.Close()
	}

	config.Progress("starting Kubernetes " + programs.KubernetesVersion)
	began := time.Now()
	process, err := startProcess(filepath.Join(binaries, build.LabNode.Name()), spec, disk, log)
	if err != nil {
		return nil, err
	}
	lab := &Lab{process: process, Registry: process.registry, engine: config.Engine, workers: config.workers()}
	lab.Origins = origins
	if config.servesHub() {
		lab.hubEndpoint = node.HubEndpoint
	}
	if err := lab.populate(ctx, config, binaries, engine.image); err != nil {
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

func (l *Lab) populate(ctx context.Context, config Config, binaries string, engine *engines.Image) error {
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
	config.Progress("starting the simulated " + config.Profile.Name)
	parts.Go(func() error { return simulateDevices(ctx, cluster, config.plugin(l.Images.Stub), config.deviceNodes()) })
	if engine != nil {
		parts.Go(func() (err error) {
			l.Images.Engine, err = push(ctx, l.Registry, "engines/"+config.Engine.Name+":lab", engine.Image)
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
