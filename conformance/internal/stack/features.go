package stack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-project/assay/conformance/internal/prose"
)

// Feature is a behaviour beyond the levels. Only extended checks rely on one.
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

// ParseFeatures reads the names of features, in any letter case. Each must be among the known ones.
func ParseFeatures(names []string, known []Feature) (features []Feature, err error) {
	for _, name := range names {
		feature := Feature(strings.ToLower(name))
		if !slices.Contains(known, feature) {
			return nil, fmt.Errorf("unknown feature %q: the features are %s", name, prose.List(known))
		}
		features = append(features, feature)
	}
	return features, nil
}
