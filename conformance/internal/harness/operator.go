package harness

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/kube"
)

// Operator describes the implementation under test.
type Operator struct {
	Name string
	// Reference is true for Assay's own operator, whose rendering needs no cluster.
	Reference bool
	// Deployed is true if the run uses a cluster in which the operator runs.
	Deployed bool
	// Namespace and Selector find its pods. An empty namespace means any.
	Namespace, Selector string
	Features            []Feature
}

// Feature is a behaviour beyond the API's contract. Only extended checks rely on one.
type Feature string

// The features.
const (
	// FeatureGracefulGateway is a gateway whose restart cuts no stream and refuses no request.
	FeatureGracefulGateway Feature = "graceful-gateway"
	// FeatureStreamErrors is an error event for a backend's error that comes after heartbeats.
	FeatureStreamErrors Feature = "stream-errors"
	// FeatureSelectiveWake is a wake for inference routes only.
	FeatureSelectiveWake Feature = "selective-wake"
	// FeaturePromptRelease is a drain that ends when the pod is idle.
	FeaturePromptRelease Feature = "prompt-release"
	// FeaturePromptCancel is a starting pod that stops at once when it is deleted.
	FeaturePromptCancel Feature = "prompt-cancel"
	// FeatureHardwareProfiles is the HardwareProfile webhook.
	FeatureHardwareProfiles Feature = "hardware-profiles"
	// FeatureOfflineWake is a prewarmed service that wakes while its hub is unreachable.
	FeatureOfflineWake Feature = "offline-wake"
	// FeatureDisruptionBudgets is a disruption budget wherever a service keeps several pods that can move.
	FeatureDisruptionBudgets Feature = "disruption-budgets"
	// FeatureBadBackends is a gateway that sets aside a ready backend which keeps failing.
	FeatureBadBackends Feature = "bad-backends"
	// FeatureYield is an idle backend that gives up its device when another service waits for one.
	FeatureYield Feature = "yield"
	// FeatureRouter is the ModelRouter, one address for the models of a namespace.
	FeatureRouter Feature = "router"
)

// Features lists them all.
var Features = []Feature{
	FeatureGracefulGateway, FeatureStreamErrors, FeatureSelectiveWake, FeaturePromptRelease,
	FeaturePromptCancel, FeatureHardwareProfiles, FeatureOfflineWake, FeatureDisruptionBudgets,
	FeatureBadBackends, FeatureYield, FeatureRouter,
}

// ReferenceOperator is Assay's own, which has every feature.
var ReferenceOperator = Operator{
	Name: "assay", Reference: true, Selector: "app.kubernetes.io/name=assay-operator", Features: Features,
}

// Pods lists the operator's pods.
func (o Operator) Pods(ctx context.Context, cluster *kube.Cluster) ([]corev1.Pod, error) {
	return cluster.PodsMatching(ctx, o.Namespace, o.Selector)
}

// The pods of KEDA, as its own manifests and its chart both label them.
const (
	KEDAOperatorSelector = "app=keda-operator"
	KEDAAdapterSelector  = "app in (keda-metrics-apiserver, keda-operator-metrics-apiserver)"
)
