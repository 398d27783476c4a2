package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// maxListingBytes is far above the description of any model.
const maxListingBytes = 16 << 20

// The ways in which a hub itself can say no. Any other error of Lookup leaves open whether it has the model.
var (
	ErrNotFound = errors.New("the hub has no such model or revision")
	// ErrRefused is also what Hugging Face answers to a stranger who asks for a model that does not exist.
	ErrRefused = errors.New("the hub has no such model, or shows it only with a token")
)

// Lookup asks a hub, without a token, whether it has a model. An empty revision is the default branch.
func (k Kind) Lookup(ctx context.Context, endpoint, id, revision string) error {
	if k == HuggingFace {
		path := "/api/models/" + id + "/revision/" + url.PathEscape(cmp.Or(revision, "main"))
		model, err := getJSON[huggingFaceModel](ctx, endpoint+path)
		if err == nil && model.Commit == "" {
			return fmt.Errorf("%s does not answer as %s does", endpoint, k)
		}
		return err
	}
	path := "/api/v1/models/" + id + "/repo/files?Revision=" + url.QueryEscape(cmp.Or(revision, modelScopeBranch))
	listing, err := getJSON[modelScopeAnswer[modelScopeFiles]](ctx, endpoint+path)
	switch {
	case err != nil:
		return err
	case listing.Code == 0:
		return fmt.Errorf("%s does not answer as %s does", endpoint, k)
	case len(listing.Data.Files) == 0:
		return ErrNotFound
	}
	return nil
}

func getJSON[T any](ctx context.Context, address string) (body T, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return body, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return body, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound:
		return body, ErrNotFound
	case http.StatusUnauthorized:
		return body, ErrRefused
	default: // a 403 may come from a proxy that only this host is behind
		return body, fmt.Errorf("%s answered %s", address, response.Status)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxListingBytes)).Decode(&body); err != nil {
		return body, fmt.Errorf("%s: expected JSON: %w", address, err)
	}
	return body, nil
}
