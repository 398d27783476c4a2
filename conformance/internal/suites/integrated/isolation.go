package integrated

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/simulation"
)

// Isolation checks that a pod reaches the devices that it was given, and no others.
var Isolation = harness.Check{
	ID:    reports.CheckIntegratedIsolation,
	Level: reports.LevelIntegrated,
	Summary: "The vendor's tool in the backend shows, by ID, exactly the devices that Kubernetes gave it. " +
		"A pod of the same image on the same node, which asks for no device, has no device file. " +
		"The tool in that pod shows no device",
	Uses: harness.UsesMainService,
	Faults: []harness.Fault{{
		Name: "foreign-device", Does: "A pod sees another device than it was given", Cause: "sees another device",
		Plugin: simulation.ForeignDevice,
	}},
	Run: harness.OnMain(isolation),
}

// errCannotShow marks a part of the check for which this cluster has no evidence either way.
var errCannotShow = errors.New("this cluster cannot show")

// listsAll is why the tool is no witness in a lab on real devices.
const listsAll = "pods have no device cgroup here, so the tool lists other devices of the host"

func isolation(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	ready, stop, err := service.Warm(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	defer stop()
	pod := &ready[0]
	backend, err := t.Examine(ctx, pod)
	if errors.Is(err, identity.ErrUnidentified) {
		return "", harness.Unobserved(err) // integrated.allocation judges that
	}
	if err != nil {
		return "", err
	}
	nodes, err := t.Allocator.Capacity(ctx, service.Spec)
	if err != nil {
		return "", harness.Unobserved(err)
	}

	// One part that cannot be shown does not hide a failure of the other.
	own := seesOnlyItsOwn(t.Profile.Identity, backend, nodes)
	if own != nil && !errors.Is(own, errCannotShow) {
		return "", fmt.Errorf("in the backend %s, %w", pod.Name, own)
	}
	none := reachesNone(ctx, t, service, pod, backend)
	if none != nil && !errors.Is(none, errCannotShow) {
		return "", none
	}

	observed := []string{
		"the backend sees exactly " + prose.List(backend.Given),
		"a pod that asked for no device reaches none",
	}
	for i, unshown := range []error{own, none} {
		if unshown != nil {
			observed[i] = unshown.Error()
		}
	}
	if own != nil || none != nil {
		return "", harness.NotApplicable(strings.Join(observed, "; "))
	}
	return strings.Join(observed, ", and "), nil
}

// seesOnlyItsOwn compares the devices that a pod sees with those that it was given.
func seesOnlyItsOwn(rules identity.Rules, pod harness.Holding, nodes []allocation.Node) error {
	cannotShow := func(cause string) error {
		return fmt.Errorf("%w that the backend sees only its own devices: %s", errCannotShow, cause)
	}
	first := pod.Given[0]
	if first.Sharing != "" {
		return cannotShow(fmt.Sprintf("%s is shared (%s)", first, first.Sharing))
	}
	if !pod.Seen.Named {
		return cannotShow("the tool numbers devices anew in each pod, and no device file gives the host's numbers; " +
			"see inspection.deviceFiles in the profile")
	}
	err := rules.SeesExactly(pod.Given, pod.Seen.Devices)
	if errors.Is(err, identity.ErrUnidentified) {
		return cannotShow(err.Error())
	}
	if err != nil {
		return err
	}
	if pod.Seen.Narrowed {
		return cannotShow(listsAll + ", although the backend has only as many device files as it was given devices")
	}
	hasOthers := func(node allocation.Node) bool { return node.Name == first.Node && node.Capacity > len(pod.Given) }
	if !slices.ContainsFunc(nodes, hasOthers) {
		return cannotShow(first.Node + " has no other device")
	}
	return nil
}

// reachesNone looks for devices in a pod beside the backend that asks for none.
func reachesNone(
	ctx context.Context, t *harness.T, service *harness.Service, beside *corev1.Pod, backend harness.Holding,
) error {
	cannotShow := func(cause error) error {
		if kube.Unanswered(cause) {
			return cause
		}
		return fmt.Errorf("%w that a pod without a device reaches none: %w", errCannotShow, cause)
	}
	pod, err := t.StartIdlePod(ctx, beside.Spec.NodeName, 0, t.Profile.Limits.Ready.Duration)
	if err != nil {
		return cannotShow(err)
	}
	defer t.Discard(ctx, pod)

	err = HasNoDevice(ctx, t, service.Spec, pod, backend.Meter.Files)
	if err != nil && !errors.Is(err, ErrReachesDevice) {
		return cannotShow(err)
	}
	return err
}
