// Package doctor finds, within seconds and without changing anything, what would keep a run from working.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/run/imagefacts"
	"github.com/assay-project/assay/conformance/internal/run/weights"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices/identity"
)

// timeLimit bounds all examinations together.
const timeLimit = 20 * time.Second

// Needs is what a run will ask of a cluster.
type Needs struct {
	Cluster   *kube.Cluster
	Allocator allocation.Allocator
	Spec      workload.Spec
	// Identity is how the profile names devices.
	Identity identity.Rules
	// Namespace is the run's, if the user has named it.
	Namespace string
	// KeptNamespace is set if the run takes over an earlier run's namespace, whose pods then give up their devices.
	KeptNamespace string
	// Service is false for a run that stops at plain pods.
	Service bool
	// Stack is the one that serves, if Service is true.
	Stack stack.Stack
	// Install is true if the run will install the operator.
	Install bool
	// Simulate is true if it will add simulated devices, and Extended if it will run the extended checks.
	Simulate, Extended bool
	// Cordon is true if the user lets it cordon a node.
	Cordon bool
	// CopySecrets is true if the profile names Secrets.
	CopySecrets bool
	// Devices is false if the run will bring simulated ones, or needs none.
	Devices bool
	// Simulated is true if the profile's own engine does not run, so that no driver and no public hub is needed.
	Simulated bool
	// InLab is true if the cluster is the embedded lab, which serves the images and the model itself.
	InLab bool
	// ScalesOut is true if the run will ask for more than one replica.
	ScalesOut bool
	// Weights is set if the run brings the claim of a pvc:// model.
	Weights weights.Supply
	// Images are looked up through Registries.
	Images     []string
	Registries *imagefacts.Recorder
}

// Verdict is how a finding bears on a run.
type Verdict string

// The verdicts. Only Problem stops a run.
const (
	OK      Verdict = "ok"
	Warning Verdict = "warning"
	Problem Verdict = "problem"
)

// Finding is the result of one examination. Unless it is OK, Detail says how to fix it.
type Finding struct {
	Subject string  `json:"subject"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
}

type examination struct {
	subject string
	applies bool
	run     func(context.Context, Needs) (Verdict, string)
}

// Examine runs every examination that applies, all at once.
func Examine(ctx context.Context, needs Needs) []Finding {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	_, _, fromHub := needs.Spec.Hub()
	onNVIDIA := needs.Devices && !needs.Simulated && !needs.InLab && strings.EqualFold(needs.Spec.Vendor(), "nvidia")
	constrained, _ := needs.Cluster.HasSCCs(ctx) // the other examinations report a cluster that does not answer
	var due []examination
	for _, e := range []examination{
		{"permissions", true, permissions},
		{"KEDA", needs.Service && needs.Stack.UsesKEDA(), keda},
		{"stack", needs.Service && !needs.Stack.Reference, controlPlane},
		{"DRA", needs.usesDRA(), draDriver},
		{"CDI", needs.usesDRA() && needs.Devices && !needs.Simulated, cdi},
		{"devices", needs.Devices, freeDevices},
		{"parallelism", needs.Spec.Accelerators() > 1 && (needs.Devices || needs.Simulate), tensorParallelism},
		{"base API", needs.Service && !needs.Stack.Reference && !needs.Stack.FromFiles(), baseAPI},
		{"RuntimeClass", needs.Spec.RuntimeClass() != "", runtimeClass},
		{"storage", needs.Service, storage},
		{"weights", needs.Weights != nil, weightsStorage},
		{"host mounts", constrained && len(needs.hostPaths()) > 0, hostMounts},
		{"simulated devices", constrained && needs.Simulate, pluginRights},
		{"images", true, images},
		{"model hub", needs.Devices && !needs.Simulated && !needs.InLab && fromHub, modelHub},
		{"NVIDIA driver", onNVIDIA, nvidiaDriver},
		{"NVIDIA runtime", onNVIDIA && needs.Spec.RuntimeClass() == "", nvidiaRuntime},
	} {
		if e.applies {
			due = append(due, e)
		}
	}
	findings := make([]Finding, len(due))
	var examining sync.WaitGroup
	for i, e := range due {
		examining.Go(func() {
			verdict, detail := e.run(ctx, needs)
			findings[i] = Finding{e.subject, verdict, detail}
		})
	}
	examining.Wait()
	return findings
}

// Problems joins the findings that stop a run, or is nil.
func Problems(findings []Finding) error {
	var problems []error
	for _, f := range findings {
		if f.Verdict == Problem {
			problems = append(problems, fmt.Errorf("%s: %s", f.Subject, f.Detail))
		}
	}
	return errors.Join(problems...)
}

func unreadable(err error) (Verdict, string) {
	return Problem, "could not look: " + err.Error() + "; fix the connection or the permissions first"
}
