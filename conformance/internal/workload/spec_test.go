package workload_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/render"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// anyManifests writes a valid profile in one of the many ways that the API allows.
func anyManifests(r *rand.Rand) workload.Spec {
	type args = []string
	type env = []v1alpha1.EnvVar
	m := workload.Main(pick(r, builtIn()...))
	source, runtime := &m.Service.Spec.Model.Source, &m.Runtime.Spec
	source.URI = pick(r, "hf://org/m", "huggingface://org/m", "modelscope://org/m")
	source.Revision = pick(r, "", "v1")
	source.SecretRef = pick(r, nil, &corev1.LocalObjectReference{Name: "token"})

	name := func() args {
		return pick(r, nil, args{"--served-model-name={{.Service.Name}}"}, args{"--served_model_name=a"},
			args{"--served_model_name", "b", "c"}, args{"--served-model-name", "{{ .Service.Namespace }}"})
	}
	revision := pick(r, nil, args{"--revision={{ .Model.Revision }}"}, args{"--note=.Model.Revision"})
	if runtime.Family != v1alpha1.FamilyVLLM {
		revision = args{"--revision={{ .Model.Revision }}"} // only vLLM is given it unasked
	}
	runtime.Container.Args = slices.Concat(args{"{{.Model.Path}}"}, name(), revision)
	m.Service.Spec.Runtime.ArgsOverride = pick(r, nil, args{"--served_model_name=override"}, args{"--dtype=half"})
	runtime.Container.Env = slices.Concat(
		pick(r, nil, env{{Name: "REVISION", Value: "{{.Model.Revision}}"}}),
		pick(r, nil, env{{Name: "HF_TOKEN", Value: "the runtime's"}}, env{{Name: "HF_HOME", Value: "/cache/own"}}),
	)
	runtime.Container.Port = pick(r, v1alpha1.Port{}, v1alpha1.Port{Name: "api", ContainerPort: 9000})
	ownPath := corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/ready", Port: m.Port()}}
	runtime.Health.Readiness = pick(r, nil, &corev1.Probe{PeriodSeconds: 5}, &corev1.Probe{ProbeHandler: ownPath})
	runtime.Accelerator.HostMounts = pick(r, nil, args{}, args{"/opt/driver"})
	return m
}

// asSeen is what an engine finds in its container. It leaves out what only a lasting cache brings.
func asSeen(engine corev1.Container) []string {
	values := map[string]string{}
	for _, variable := range engine.Env {
		values[variable.Name] = fmt.Sprint(variable.Value, variable.ValueFrom)
	}
	seen := []string{"arguments " + strings.Join(engine.Args, " ")}
	for name, value := range values {
		if name != "HF_HUB_OFFLINE" && !strings.HasPrefix(value, workload.CacheDir+"/compile/") {
			seen = append(seen, name+"="+value)
		}
	}
	for _, mount := range engine.VolumeMounts {
		seen = append(seen, fmt.Sprint("mount ", mount.MountPath, " ", mount.ReadOnly))
	}
	if get := engine.ReadinessProbe.HTTPGet; get != nil {
		port := get.Port
		if port.StrVal == engine.Ports[0].Name {
			port = intstr.FromInt32(engine.Ports[0].ContainerPort)
		}
		seen = append(seen, fmt.Sprint("readiness ", get.Path, " ", port.IntVal))
	}
	return seen
}

// The two share no code. Where they differ, a valid profile fails through no fault of the device.
func TestTheHarnessAndTheOperatorReadManifestsAlike(t *testing.T) {
	g := NewWithT(t)
	for seed := range uint64(300) {
		m := anyManifests(rand.New(rand.NewPCG(seed, 0)))
		children, err := render.Render(m.Service, m.Runtime, render.Images{Gateway: "gateway"})
		g.Expect(err).NotTo(HaveOccurred(), "seed %d", seed)

		plain, backend := workload.PlainPod(m, 1).Spec.Containers[0], children.Backend.Spec.Template.Spec.Containers[0]
		g.Expect(asSeen(plain)).To(ConsistOf(asSeen(backend)), "seed %d", seed)

		gatewayArgs := children.Gateway.Spec.Template.Spec.Containers[0].Args
		first := slices.IndexFunc(gatewayArgs, func(arg string) bool { return strings.HasPrefix(arg, "--model=") })
		g.Expect(gatewayArgs[first]).To(Equal("--model="+m.ServedName()), "seed %d", seed)
	}
}

var builtIn = sync.OnceValue(devices.All)
