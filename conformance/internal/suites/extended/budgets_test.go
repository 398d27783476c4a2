package extended

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestABudgetMustLetSomeButNotAllGo(t *testing.T) {
	pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "gateway"}}}
	over := func(app string, healthy, allowed int32) policyv1.PodDisruptionBudget {
		return policyv1.PodDisruptionBudget{
			Spec: policyv1.PodDisruptionBudgetSpec{
				Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}},
			},
			Status: policyv1.PodDisruptionBudgetStatus{CurrentHealthy: healthy, DisruptionsAllowed: allowed},
		}
	}
	for want, budgets := range map[string][]policyv1.PodDisruptionBudget{
		"1 <nil>":             {over("gateway", 2, 1), over("other", 2, 0)},
		"0 budgets cover":     {over("other", 2, 1)},
		"2 budgets cover":     {over("gateway", 2, 1), over("gateway", 2, 1)},
		"lets none of the 2":  {over("gateway", 2, 0)},
		"all 2 at once":       {over("gateway", 2, 2)},
		"counts 3 ready pods": {over("gateway", 3, 1)},
	} {
		got := fmt.Sprint(disruptionsAllowed(budgets, []corev1.Pod{pod, pod}))
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
