// Package engines puts a real inference engine, with a real model, behind a simulated device. It gets the engine's
// image, and rewrites a device profile to run it on the CPU.
package engines

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// Model is what every real engine serves.
var Model = hub.SmolLM2

// VLLMVersion is the release of vLLM that the lab runs. The built-in profiles for NVIDIA and AMD run the same.
const VLLMVersion = "0.25.1"

// Real is an inference engine that runs on a CPU. Wherever there is a choice of engine, nil stands for the stub.
type Real struct {
	// Name is the value of -engine.
	Name string
	// MakersImage is the image that the lab pulls. It is empty if Assay builds the image.
	MakersImage string
	// StartTime and StreamTime are roughly what a start and one long stream take on two cores.
	StartTime, StreamTime time.Duration

	// launched is true if the engine cannot load a hub's model itself, so that its image gets Assay's launcher.
	launched bool

	family string
	flags  []string
	env    []v1alpha1.EnvVar
	memory string
	// longStream is how many tokens last several seconds.
	longStream int
	// startLimit is far above the slowest start, and exitLimit is the profile's limits.exit.
	startLimit, exitLimit time.Duration
}

// Each engine has one thread. Two replicas then fit two cores, and a stream lasts several seconds on any machine.
var (
	// Llama is llama.cpp's server.
	Llama = &Real{
		Name: "llama.cpp", StartTime: 10 * time.Second, StreamTime: 15 * time.Second,
		launched: true,
		family:   "llama.cpp",
		flags: []string{
			"--host", "0.0.0.0", "--metrics", "--threads", "1", "--parallel", "4", "--ctx-size", "4096", "--cache-ram", "0",
		},
		// MKL, which reads the prompts, has threads of its own.
		env:    []v1alpha1.EnvVar{{Name: "MKL_NUM_THREADS", Value: "1"}},
		memory: "1Gi", longStream: 200, startLimit: 2 * time.Minute,
	}
	// VLLM is vLLM's build for CPUs.
	VLLM = &Real{
		Name: "vllm", StartTime: 2 * time.Minute, StreamTime: 30 * time.Second,
		MakersImage: "docker.io/vllm/vllm-openai-cpu:v" + VLLMVersion,
		family:      v1alpha1.FamilyVLLM,
		flags:       []string{"--max-model-len=2048", "--kv-cache-memory-bytes=268435456"},
		env: []v1alpha1.EnvVar{
			// By default every replica would bind itself to the same cores.
			{Name: "VLLM_CPU_OMP_THREADS_BIND", Value: "nobind"},
			{Name: "OMP_NUM_THREADS", Value: "1"},
			// The model then runs in the engine's own process, as it does on one accelerator.
			{Name: "VLLM_ENABLE_V1_MULTIPROCESSING", Value: "0"},
			{Name: "VLLM_NO_USAGE_STATS", Value: "1"},
		},
		memory: "3Gi", longStream: 300, startLimit: 12 * time.Minute, exitLimit: 20 * time.Second,
	}
)

const stubName = "stub"

// ErrImageWithoutEngine refuses an engine's image for the stub.
var ErrImageWithoutEngine = errors.New("engine-image needs -host, or else -engine=llama.cpp or -engine=vllm " +
	"to say which engine is in it")

// Parse returns the engine of that name, in any letter case. The stub, which is the default, is nil.
func Parse(name string) (*Real, error) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "", stubName:
		return nil, nil
	case Llama.Name:
		return Llama, nil
	case VLLM.Name:
		return VLLM, nil
	}
	return nil, fmt.Errorf("unknown engine %q: the engines are %s, %s and %s", name, stubName, Llama.Name, VLLM.Name)
}

// String returns the engine's name, also for the stub.
func (e *Real) String() string {
	if e == nil {
		return stubName
	}
	return e.Name
}

// SetUpTime estimates what getting the image will take. image is as for [Real.Image].
func (e *Real) SetUpTime(image string) time.Duration {
	needed := programs.InstallTime(e.packages(image)...)
	if base := e.base(image); base != "" {
		needed += PullTime(base)
	}
	return needed
}

// PullTime estimates what getting an engine's ready-made image will take.
func PullTime(source string) time.Duration {
	if isOnDisk(source) {
		return 0
	}
	return 5 * time.Minute
}

// Check returns why the model or the image cannot be had, or nil. image is as for [Real.Image].
// With no hubEndpoint, the user brings the model.
func (e *Real) Check(ctx context.Context, image, hubEndpoint string) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	var problems []error
	if hubEndpoint != "" && !Model.Cached() {
		if err := hub.HuggingFace.Lookup(ctx, hubEndpoint, Model.ID, Model.Revision); err != nil {
			problems = append(problems, fmt.Errorf("cannot get the model %s from %s: %w; name a mirror with -hub-endpoint or %s",
				Model.ID, hubEndpoint, err, hub.EnvHuggingFace))
		}
	}
	if base := e.base(image); base != "" {
		opened, err := open(ctx, base)
		if err == nil {
			err = checkEntrypoint(opened)
		}
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}
