package doctor

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/internal/programs"
)

// Before 2.18, an idle trigger's pushed "false" overrides every other trigger.
var oldestKEDA = version.MustParseGeneric("2.18.0")

func keda(ctx context.Context, needs Needs) (Verdict, string) {
	const install = "helm install keda keda --repo https://kedacore.github.io/charts --version " + programs.KEDAVersion +
		" --namespace keda --create-namespace"
	if present, err := needs.Cluster.HasCRD(ctx, kube.KEDACRD); err != nil {
		return unreadable(err)
	} else if !present {
		return Problem, "KEDA is not installed; run: " + install
	}
	pods, err := needs.Cluster.PodsMatching(ctx, "", kube.KEDAOperatorSelector)
	if err != nil {
		return unreadable(err)
	}
	ready := kube.ReadyOnly(pods)
	if len(ready) == 0 {
		return Problem, fmt.Sprintf("KEDA's operator is not ready: %s; see `kubectl get deployments,pods -A -l %s`",
			kube.Describe(pods...), kube.KEDAOperatorSelector)
	}
	if err := needs.Cluster.ExternalMetricsAnswer(ctx); err != nil {
		return Problem, "KEDA's metrics API does not answer, so nothing would scale beyond one replica; " +
			"see `kubectl describe apiservice v1beta1.external.metrics.k8s.io`"
	}
	tag := kube.ImageTag(ready[0].Spec.Containers[0].Image)
	switch running, err := version.ParseGeneric(tag); {
	case err != nil:
		return Warning, fmt.Sprintf("KEDA is ready, but its image's tag %q is not a version; "+
			"make sure that it is %s or later", tag, oldestKEDA)
	case running.LessThan(oldestKEDA):
		return Problem, fmt.Sprintf("KEDA is %s, expected %s or later; upgrade it to %s",
			tag, oldestKEDA, programs.KEDAVersion)
	case running.LessThan(version.MustParseGeneric(programs.KEDAVersion)):
		return Warning, fmt.Sprintf("KEDA is %s; upgrade to %s, which fixes panics in its operator",
			tag, programs.KEDAVersion)
	}
	return OK, "KEDA " + tag + " is ready"
}
