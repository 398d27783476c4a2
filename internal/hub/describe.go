package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// gitIDLength is that of a commit's or a file's ID in Git.
const gitIDLength = 40

var checksum = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// Describe asks a hub, without a token, for the files of a model. An empty revision is the default branch.
func (k Kind) Describe(ctx context.Context, endpoint, id, revision string) (model Model, err error) {
	if k == HuggingFace {
		model, err = describeOnHuggingFace(ctx, endpoint, id, revision)
	} else {
		model, err = describeOnModelScope(ctx, endpoint, id, cmp.Or(revision, modelScopeBranch))
	}
	if err != nil {
		return Model{}, err
	}
	if len(model.Files) == 0 {
		return Model{}, ErrNotFound
	}
	// The names and the revision become paths in the cache.
	if !checksum.MatchString(model.Revision) {
		return Model{}, fmt.Errorf("%s does not answer as %s does", endpoint, k)
	}
	for _, file := range model.Files {
		if !fs.ValidPath(file.Name) || !checksum.MatchString(file.Checksum) {
			return Model{}, fmt.Errorf("%s lists the file %.200q, which has no plain name or no checksum", endpoint, file.Name)
		}
	}
	return model, nil
}

func describeOnHuggingFace(ctx context.Context, endpoint, id, revision string) (Model, error) {
	api := endpoint + "/api/models/" + id
	described, err := getJSON[huggingFaceModel](ctx, api+"/revision/"+url.PathEscape(cmp.Or(revision, "main")))
	if err != nil {
		return Model{}, err
	}
	tree, err := getJSON[[]huggingFaceEntry](ctx, api+"/tree/"+url.PathEscape(described.Commit)+"?recursive=true")
	if err != nil {
		return Model{}, err
	}
	model := Model{ID: id, Revision: described.Commit}
	for _, entry := range tree {
		if entry.Type == "file" {
			model.Files = append(model.Files, File{entry.Path, entry.Size, cmp.Or(entry.LFS.OID, entry.OID)})
		}
	}
	if len(model.Files) < len(described.Siblings) {
		return Model{}, fmt.Errorf("the hub lists only %d of its %d files at once", len(model.Files), len(described.Siblings))
	}
	return model, nil
}

func describeOnModelScope(ctx context.Context, endpoint, id, revision string) (Model, error) {
	address := endpoint + "/api/v1/models/" + id + "/repo/files?Recursive=True&Revision=" + url.QueryEscape(revision)
	listing, err := getJSON[modelScopeAnswer[modelScopeFiles]](ctx, address)
	if err != nil {
		return Model{}, err
	}
	model := Model{ID: id, ModelScopeRevision: revision}
	for _, entry := range listing.Data.Files {
		if entry.Type == "blob" {
			model.Files = append(model.Files, File{entry.Path, entry.Size, entry.Sha256})
		}
	}
	slices.SortFunc(model.Files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	digest := sha256.New()
	for _, file := range model.Files {
		fmt.Fprintf(digest, "%s  %s\n", file.Checksum, file.Name)
	}
	model.Revision = fmt.Sprintf("%x", digest.Sum(nil))[:gitIDLength]
	return model, nil
}
