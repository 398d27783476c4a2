// Package weights gives a run a model that comes from no hub: a folder of this machine, a user's claim, or an image.
package weights

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"k8s.io/apimachinery/pkg/util/validation"
)

// folderClaim is the claim, in the run's namespace, to which a folder is copied.
const folderClaim = "weights"

// Source is what the option -weights names. The zero Source leaves the model to the profile.
type Source struct {
	// URI is the model as the run's services name it.
	URI string
	// Folder is set for a folder of this machine.
	Folder string
	// Namespace is that of a user's claim, if the user gave one.
	Namespace string
}

// plainName is what the API allows of each folder in a pvc:// model's path.
var plainName = regexp.MustCompile(`^[A-Za-z0-9._-]+$`)

// Parse reads a folder, pvc://[NAMESPACE:]CLAIM[/PATH] or oci://REPOSITORY@DIGEST. It looks at none of them.
func Parse(text string) (Source, error) {
	scheme, rest, isURI := strings.Cut(strings.TrimSpace(text), "://")
	switch {
	case text == "":
		return Source{}, nil
	case !isURI:
		return Source{URI: "pvc://" + folderClaim, Folder: text}, nil
	case strings.EqualFold(scheme, "pvc"):
		return parseClaim(rest)
	case strings.EqualFold(scheme, "oci"):
		if _, err := name.NewDigest(rest); err != nil {
			return Source{}, fmt.Errorf("weights is %q, expected oci://REPOSITORY@sha256:DIGEST: a tag may move", text)
		}
		return Source{URI: "oci://" + rest}, nil
	}
	return Source{}, fmt.Errorf("weights is %q, expected a folder, pvc://[NAMESPACE:]CLAIM[/PATH] or "+
		"oci://REPOSITORY@sha256:DIGEST; a hub's model is named in the profile's service.yaml", text)
}

func parseClaim(text string) (Source, error) {
	parts := strings.Split(strings.TrimSuffix(text, "/"), "/")
	namespace, claim, hasNamespace := strings.Cut(parts[0], ":")
	if !hasNamespace {
		namespace, claim = "", parts[0]
	}
	folders := parts[1:]
	badFolder := func(folder string) bool { return folder == ".." || !plainName.MatchString(folder) }
	badNamespace := hasNamespace && len(validation.IsDNS1123Label(namespace)) > 0
	if badNamespace || len(validation.IsDNS1123Subdomain(claim)) > 0 || slices.ContainsFunc(folders, badFolder) {
		return Source{}, fmt.Errorf("weights is %q, expected pvc://[NAMESPACE:]CLAIM[/PATH], with names in lower case, "+
			"and a path of letters, digits, '.', '_' and '-' that has no '..'", "pvc://"+text)
	}
	return Source{URI: "pvc://" + strings.Join(slices.Insert(folders, 0, claim), "/"), Namespace: namespace}, nil
}

// InCluster reports whether the source is a claim or an image, which only a user's cluster can reach.
func (s Source) InCluster() bool { return s.URI != "" && s.Folder == "" }
