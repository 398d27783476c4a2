package rendering

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// Resources checks what the backend asks the scheduler for.
var Resources = harness.Check{
	ID:    reports.CheckRenderingResources,
	Level: reports.LevelRendering,
	Summary: "The engine gets the accelerators, and nothing else in its pod does. " +
		"The engine gets the CPU and memory that the service asks for",
	Uses: harness.UsesRendering,
	Faults: []harness.Fault{{
		Name: "extra-accelerator", Does: "Asks for one more device", Cause: "the limit of",
		Tamper: func(m workload.Spec) { m.SetAccelerators(m.Accelerators() + 1) },
	}},
	Run: ofEachBackend(resources),
}

func resources(b backend, f *findings) string {
	requests, limits := b.engine.Resources.Requests, b.engine.Resources.Limits
	equal := func(what string, list corev1.ResourceList, name corev1.ResourceName, want *resource.Quantity) {
		got := list[name]
		f.require(got.Cmp(*want) == 0, "the %s of %s is %s, expected %s", what, name, &got, want)
	}
	asked := b.want.Resources()
	for name, want := range asked.Requests {
		equal("request", requests, name, &want)
	}
	for name, want := range asked.Limits {
		equal("limit", limits, name, &want)
	}

	accelerator, count := b.want.Resource(), b.want.Accelerators()
	if class := b.want.DeviceClass(); class != "" {
		claim(b, f)
		return fmt.Sprintf("the engine claims %d %s, and gets the CPU and memory asked for", count, class)
	}
	equal("limit", limits, accelerator, resource.NewQuantity(int64(count), resource.DecimalSI))
	held := allocation.Limit(b.pod, accelerator)
	f.require(held <= count, "the pod holds %d of %s, expected %d", held, accelerator, count)
	return fmt.Sprintf("the engine gets %d %s, and the CPU and memory asked for", count, accelerator)
}
