package target

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/run/preflight"
	"github.com/assay-project/assay/reports"
)

// needsPreflight is false where the devices are those of Assay's simulated plugin, which can hold no surprise.
// It is false too for a run that is meant to fail.
func (c *cluster) needsPreflight(ctx context.Context, p plan, nodes []corev1.Node) (bool, error) {
	switch {
	case !c.config.Needs.Devices || c.config.Inject != "":
		return false, nil
	case c.config.Host || !c.simulated:
		return true, nil
	case c.inLab != nil || p.simulateOn != "":
		return false, nil
	}
	// A vendor's own plugin may run over a simulated driver.
	hasNoPlugin := func(n corev1.Node) bool { return metav1.HasAnnotation(n.ObjectMeta, allocation.NoPluginAnnotation) }
	ours, err := c.connection.PodsMatching(ctx, "", p.profile.PluginPods[0].Selector)
	return len(ours) == 0 && !slices.ContainsFunc(nodes, hasNoPlugin), err
}

// lookAtNode stops the run with all problems that the node has, unless the user has said to go on.
func (c *cluster) lookAtNode(ctx context.Context, setup Setup, p plan, env harness.Env) error {
	findings := doctor.Room(ctx, c.needs(ctx, p, setup.Redactor))
	// A pull that fills the disk would have kubelet evict other people's pods.
	wouldFillDisk := slices.ContainsFunc(findings, func(f doctor.Finding) bool {
		return f.Subject == doctor.Disk && f.Verdict == doctor.Problem
	})
	var err error
	if !wouldFillDisk || c.config.KeepGoing {
		var seen []doctor.Finding
		needs := preflight.Needs{Images: c.ownImages(p), Isolation: c.config.Chooses(reports.CheckIntegratedIsolation)}
		seen, err = preflight.Look(ctx, env, setup.Outputs, needs)
		findings = append(findings, seen...)
	}
	setup.Evidence.NewKeeper().KeepJSON(findings, "preflight.json")
	sayWarnings(setup, findings)
	problems := doctor.Problems(findings)
	switch {
	case problems != nil && !c.config.KeepGoing:
		return fmt.Errorf("the node is not ready for this run, and -keep-going would go on all the same:\n%w", problems)
	case problems != nil:
		setup.Say(fmt.Sprintf("going on because of -keep-going, although:\n%v", problems))
	}
	return err
}
