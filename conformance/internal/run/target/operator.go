package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/run/tenancy"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
)

// operatorStartLimit is how long a run waits for an operator that has pods, none of them ready.
const operatorStartLimit = 15 * time.Second

// planOperator reports whether the run must install the operator. One that is there must be ready, and must be the
// one that is to be judged.
func (c *cluster) planOperator(ctx context.Context) (install bool, err error) {
	operator := c.config.Stack.Controller()
	pods, err := operator.Pods(ctx, c.connection)
	if err != nil {
		return false, err
	}
	if len(pods) == 0 && c.config.Stack.Reference {
		return true, tenancy.CanInstallOperator(ctx, c.connection)
	}
	what := fmt.Sprintf("a ready pod of the operator (%s)", operator.Selector)
	err = kube.Await(ctx, what, operatorStartLimit, func(ctx context.Context) (err error) {
		pods, err = operator.Pods(ctx, c.connection)
		if len(kube.ReadyOnly(pods)) == 0 {
			return cmp.Or(err, errors.New(kube.Describe(pods...)))
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	return false, c.refuseAnotherOperator(ctx, pods)
}

// refuseAnotherOperator keeps a pass from being credited to an operator that did not earn it.
func (c *cluster) refuseAnotherOperator(ctx context.Context, judged []corev1.Pod) error {
	ours, err := noctaya.Reference().Controller().Pods(ctx, c.connection)
	for _, pod := range ours {
		if !slices.ContainsFunc(judged, func(p corev1.Pod) bool { return p.UID == pod.UID }) {
			return fmt.Errorf("the reference operator also runs here, in %s, and might do the work that is judged; "+
				"uninstall it", pod.Namespace)
		}
		running := pod.Spec.Containers[0]
		otherOperator := c.config.OperatorImage != "" && running.Image != c.config.ImageOf(build.Operator)
		otherGateway := c.config.GatewayImage != "" &&
			!slices.Contains(running.Args, "--gateway-image="+c.config.ImageOf(build.Gateway))
		if otherOperator || otherGateway {
			return fmt.Errorf("the operator in %s has other images than those given, and a run never replaces one; "+
				"upgrade or uninstall it, or leave out -operator-image and -gateway-image", pod.Namespace)
		}
	}
	return err
}
