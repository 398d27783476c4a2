package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/build"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/tenancy"
)

const operatorPatience = 15 * time.Second

// planOperator reports whether the run must install the operator. Any that is there must be ready, and the one to be judged.
func (st *stage) planOperator(ctx context.Context) (install bool, err error) {
	operator := st.operator()
	pods, err := operator.Pods(ctx, st.cluster)
	if err != nil {
		return false, err
	}
	if len(pods) == 0 && operator.Reference {
		return true, tenancy.CanInstallOperator(ctx, st.cluster)
	}
	// It may be starting, as when another run has just installed it.
	err = kube.Await(ctx, fmt.Sprintf("a ready pod of the operator (%s)", operator.Selector), operatorPatience, func(ctx context.Context) (err error) {
		if pods, err = operator.Pods(ctx, st.cluster); len(kube.ReadyOnly(pods)) == 0 {
			return cmp.Or(err, errors.New(kube.Describe(pods...)))
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	return false, st.refuseAnotherOperator(ctx, pods)
}

// refuseAnotherOperator keeps a pass from being credited to an operator that did not earn it.
func (st *stage) refuseAnotherOperator(ctx context.Context, judged []corev1.Pod) error {
	ours, err := settings{}.operator().Pods(ctx, st.cluster)
	for _, pod := range ours {
		if !slices.ContainsFunc(judged, func(p corev1.Pod) bool { return p.UID == pod.UID }) {
			return fmt.Errorf("the reference operator also runs here, in %s, and might do the work that is judged; uninstall it", pod.Namespace)
		}
		running := pod.Spec.Containers[0]
		if st.OperatorImage != "" && running.Image != st.imageOf(build.Operator) ||
			st.GatewayImage != "" && !slices.Contains(running.Args, "--gateway-image="+st.imageOf(build.Gateway)) {
			return fmt.Errorf("the operator in %s has other images than those given, and a run never replaces one; "+
				"upgrade or uninstall it, or leave out -operator-image and -gateway-image", pod.Namespace)
		}
	}
	return err
}
