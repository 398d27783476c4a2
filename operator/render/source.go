package render

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Where a backend finds its weights.
const (
	cacheDir  = "/cache"
	modelsDir = "/models"
)

// compileDir holds what the engine compiles at its first start, for later starts.
const compileDir = cacheDir + "/compile"

type sourceKind string

const (
	sourceHuggingFace sourceKind = "hf"
	sourceModelScope  sourceKind = "modelscope"
	sourcePVC         sourceKind = "pvc"
	sourceOCI         sourceKind = "oci"
)

// source is a parsed model URI.
type source struct {
	kind sourceKind
	// location is the hub's model ID, the claim's name or the OCI reference.
	location string
	// path is what the engine loads. It holds nothing that a shell or a flag parser would act on.
	path string
}

// These repeat the CRD's rules, for a service that has not been through an API server.
var (
	hubModel = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*(/[A-Za-z0-9_][A-Za-z0-9._-]*)?$`)
	pvcModel = regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?(/[A-Za-z0-9._-]+)*/?$`)
	ociModel = regexp.MustCompile(`^[a-z0-9][a-z0-9._:/-]*(:[A-Za-z0-9._-]+)?@sha256:[a-f0-9]{64}$`)
)

func parseSource(uri string) (source, error) {
	scheme, rest, _ := strings.Cut(uri, "://")
	switch {
	case (scheme == "hf" || scheme == "huggingface") && hubModel.MatchString(rest):
		return source{kind: sourceHuggingFace, location: rest, path: rest}, nil
	case scheme == "modelscope" && hubModel.MatchString(rest):
		return source{kind: sourceModelScope, location: rest, path: rest}, nil
	case scheme == "pvc" && pvcModel.MatchString(rest) && !slices.Contains(strings.Split(rest, "/"), ".."):
		claim, folder, _ := strings.Cut(rest, "/")
		return source{kind: sourcePVC, location: claim, path: path.Join(modelsDir, folder)}, nil
	case scheme == "oci" && ociModel.MatchString(rest):
		_, digest, _ := strings.Cut(rest, "@sha256:")
		return source{kind: sourceOCI, location: rest, path: path.Join(cacheDir, "oci", digest)}, nil
	}
	return source{}, fmt.Errorf("model.source.uri is %q; write hf://org/name, modelscope://org/name, "+
		"pvc://claim[/path] or oci://repo@sha256:DIGEST", uri)
}
