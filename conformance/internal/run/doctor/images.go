package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/run/imagefacts"
	"github.com/assay-project/assay/reports"
)

// images asks the registries from this host. That the host cannot reach one proves nothing about the nodes.
func images(ctx context.Context, needs Needs) (Verdict, string) {
	var nodes corev1.NodeList
	if err := needs.Cluster.List(ctx, &nodes); err != nil {
		return unreadable(err)
	}
	for _, image := range needs.Images {
		switch {
		case slices.ContainsFunc(nodes.Items, func(n corev1.Node) bool { return holds(n, image) }):
		case build.IsUnpublished(image):
			return Problem, "this build of Assay is no release, so nobody has published " + image + "; use a release, or " +
				"push its images with `make dist dist-push`, and name them with -operator-image, -gateway-image and -stub-image"
		default:
			needs.Registries.Observe(ctx, imagefacts.Sighting{Role: "needed", Reference: image})
		}
	}
	verdict, details := OK, []string{}
	for _, image := range needs.Registries.Images(ctx) {
		for _, note := range image.Notes {
			switch {
			case note.Kind != reports.NoteRegistryUnreachable:
			case strings.Contains(note.Detail, "MANIFEST_UNKNOWN") || strings.Contains(note.Detail, "NAME_UNKNOWN") ||
				strings.Contains(note.Detail, "404 Not Found"):
				return Problem, "the registry does not have " + image.Reference + "; correct the name, or push the image"
			default:
				verdict, details = Warning, append(details, image.Reference)
			}
		}
	}
	if verdict == Warning {
		return Warning, "this host cannot look up " + strings.Join(details, ", ") +
			"; if the nodes cannot pull it either, use -image-mirror"
	}
	return OK, fmt.Sprintf("all %d are in their registry or on a node", len(needs.Images))
}

func holds(node corev1.Node, image string) bool {
	return slices.ContainsFunc(node.Status.Images, func(held corev1.ContainerImage) bool {
		return slices.Contains(held.Names, image) || slices.Contains(held.Names, "docker.io/"+image)
	})
}
