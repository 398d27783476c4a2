package noctaya

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// BaseAPI is a service and its runtime with none of the fields that Assay adds to the API.
type BaseAPI struct {
	workload.Spec
	// Notes say where an operator may not do quite what the original manifests ask for.
	Notes []string

	original workload.Spec
	problems []error
}

// InBaseAPI asks for the same backend in the fields that every operator has. The error names each field that those
// cannot express, since a run without it would not test what the profile says.
func InBaseAPI(m workload.Spec) (BaseAPI, error) {
	b := BaseAPI{Spec: m.Altered(nil), original: m}
	b.moveRevision()
	b.moveServiceEnv()
	b.moveToken()
	b.movePlacement()
	b.moveResources()
	b.moveHostMounts()
	b.dropTheRest()
	return b, errors.Join(b.problems...)
}

func (b *BaseAPI) refuse(wrong bool, field, remedy string) {
	if wrong {
		b.problems = append(b.problems, fmt.Errorf("%s is not in the base API, which is all that another operator "+
			"is sent; %s", field, remedy))
	}
}

func (b *BaseAPI) note(format string, args ...any) {
	b.Notes = append(b.Notes, fmt.Sprintf(format, args...))
}

// moveRevision spells the revision out for the engine.
func (b *BaseAPI) moveRevision() {
	source, engine := &b.Service.Spec.Model.Source, &b.Runtime.Spec.Container
	revision := source.Revision
	b.SpellOutRevision()
	if revision == "" {
		return
	}
	if !b.original.PassesRevision() {
		engine.Args = append(engine.Args, "--revision="+revision)
	}
	source.Revision = ""
	if b.Service.Spec.Cache.Prewarm {
		b.note("only the engine is told the revision %s, so scale.prewarm fails if the hub's default branch "+
			"has other weights", revision)
	}
}

// moveServiceEnv relies on each service of a run having a runtime of its own.
func (b *BaseAPI) moveServiceEnv() {
	engine := &b.Runtime.Spec.Container
	for _, own := range b.Service.Spec.Env {
		b.refuse(strings.Contains(own.Value, "{{"), "env with a value that holds {{",
			"take "+own.Name+" from a Secret in the profile's service.yaml")
		b.SetVariable(own.EnvVar())
	}
	b.Service.Spec.Env, engine.ServiceEnv = nil, nil
}

// moveToken hands a hub's token over in a variable. The base API has a Secret only for a registry.
func (b *BaseAPI) moveToken() {
	source := &b.Service.Spec.Model.Source
	if _, fromHub := hub.KindOf(source.URI); !fromHub {
		return
	}
	for _, token := range b.TokenEnv() {
		b.SetVariable(token)
		b.note("the hub's token is in the runtime's variable %s, which the prewarm Job may not get", token.Name)
	}
	source.SecretRef = nil
}

// movePlacement relies on each service of a run having a runtime of its own.
func (b *BaseAPI) movePlacement() {
	accelerator := &b.Runtime.Spec.Accelerator
	accelerator.NodeSelector, accelerator.Tolerations = b.NodeSelector(), b.Tolerations()
	b.Service.Spec.NodeSelector, b.Service.Spec.Tolerations = nil, nil
}

// moveResources fills the short fields, which can hold a count of devices, a CPU request and one size of memory.
func (b *BaseAPI) moveResources() {
	resources := &b.Service.Spec.Resources
	requests, limits := resources.Requests, resources.Limits
	resources.Requests, resources.Limits = nil, nil

	accelerator := corev1.ResourceName(b.Runtime.Spec.Accelerator.ResourceName)
	for _, list := range []corev1.ResourceList{requests, limits} {
		if count := list[accelerator]; count.Value() > 0 {
			resources.Accelerators = new(int32(count.Value()))
			delete(list, accelerator)
		}
	}
	if cpu, set := requests[corev1.ResourceCPU]; set {
		resources.CPU = &cpu
		delete(requests, corev1.ResourceCPU)
	}
	request, requested := requests[corev1.ResourceMemory]
	limit, limited := limits[corev1.ResourceMemory]
	if limited && (!requested || request.Equal(limit)) {
		resources.Memory = &limit
		delete(requests, corev1.ResourceMemory)
		delete(limits, corev1.ResourceMemory)
	}

	const remedy = "use only resources.accelerators, resources.cpu and resources.memory in the profile's service.yaml"
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		b.refuse(true, "resources.requests."+string(name), remedy)
	}
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		b.refuse(true, "resources.limits."+string(name), remedy)
	}
}

const vendorWithoutMounts = "nvidia"

// moveHostMounts chooses between the base API's two vendors: ascend gets its driver's files, and nvidia gets nothing.
func (b *BaseAPI) moveHostMounts() {
	runtime := &b.Runtime.Spec
	declared, wanted := runtime.Vendor, slices.Sorted(slices.Values(b.HostMounts()))
	runtime.Accelerator.HostMounts = nil
	runtime.Vendor = vendorWithoutMounts
	if len(wanted) > 0 {
		runtime.Vendor = v1alpha1.VendorAscend
	}
	b.refuse(!slices.Equal(wanted, slices.Sorted(slices.Values(b.HostMounts()))), "accelerator.hostMounts",
		"remove it from the profile's runtime.yaml, and have the device plugin or container runtime mount the files")
	if runtime.Vendor != declared {
		b.note("the vendor is sent as %s in place of %s, since that gives the same mounts in the base API",
			runtime.Vendor, declared)
	}
}

func (b *BaseAPI) dropTheRest() {
	service, runtime := &b.Service.Spec, &b.Runtime.Spec
	b.refuse(b.Scaling().Mode != workload.ScalerExternalPush, "scaling.scalerMode",
		"use -scaler-mode=external-push")
	const fromService = "remove it from the profile's service.yaml"
	b.refuse(service.PriorityClassName != "", "priorityClassName", fromService)
	b.refuse(service.Scaling.Yield != nil, "scaling.yield", fromService)
	b.refuse(service.Scaling.TimeSlice.Duration > 0, "scaling.timeSlice", fromService)
	b.refuse(service.Scaling.HoldTime != nil, "scaling.holdTime", fromService)
	b.refuse(service.Endpoint.Replicas > 1, "endpoint.replicas", fromService)
	b.refuse(service.Endpoint.Routing != "", "endpoint.routing", fromService)
	b.refuse(service.Endpoint.MaxRequestsPerBackend > 0, "endpoint.maxRequestsPerBackend", fromService)
	b.refuse(service.Endpoint.ResponseTimeout.Duration > 0, "endpoint.responseTimeout", fromService)
	b.refuse(service.Endpoint.StallTimeout.Duration > 0, "endpoint.stallTimeout", fromService)
	b.refuse(len(service.Endpoint.AllowedOrigins) > 0, "endpoint.allowedOrigins", fromService)
	const fromRuntime = "remove it from the profile's runtime.yaml"
	b.refuse(len(runtime.Container.Command) > 0, "container.command", "make it the image's entrypoint")
	b.refuse(runtime.Container.SecurityContext != nil, "container.securityContext", fromRuntime)
	b.refuse(len(runtime.Volumes) > 0, "volumes", fromRuntime)
	b.refuse(runtime.Accelerator.RuntimeClassName != "", "accelerator.runtimeClassName",
		"remove it from the profile's runtime.yaml, and make that runtime the nodes' default")
	b.refuse(runtime.Accelerator.DeviceClassName != "", "accelerator.deviceClassName, and so DRA,",
		"use a device plugin's accelerator.resourceName")
	if len(runtime.Prewarm.Command) > 0 && service.Cache.Prewarm {
		b.note("prewarm.command is not sent, so the operator's own command fetches the weights")
	}
	service.Scaling.ScalerMode, service.Endpoint.Replicas, runtime.Prewarm = "", 0, v1alpha1.Prewarm{}
}
