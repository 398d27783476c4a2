package lab

import (
	"context"
	"strings"

	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
	"github.com/assay-project/assay/conformance/internal/run/weights"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// pushStandInModel gives the stub an image in place of the profile's oci:// model, which the lab cannot reach.
// It returns the reference by which pods find it, or "" if the lab needs none.
func pushStandInModel(ctx context.Context, registry string, config Config) (string, error) {
	if config.Engine != nil || workload.Main(config.Profile).WeightsImage() == "" {
		return "", nil
	}
	image, err := weights.StandInImage()
	if err != nil {
		return "", err
	}
	reference, err := push(ctx, registry, "assay/simulated-model:lab", image)
	return node.RegistryForPods + strings.TrimPrefix(reference, node.Registry), err
}
