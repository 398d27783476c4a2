package imagefile

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// answerLimit is how long a registry has to begin an answer. It may check or move gigabytes before it accepts a layer.
const answerLimit = 10 * time.Minute

// connect returns the options of each request. Logins come from Docker's configuration.
func connect(ctx context.Context) (options []remote.Option, done func()) {
	connections := remote.DefaultTransport.(*http.Transport).Clone()
	connections.ResponseHeaderTimeout = answerLimit
	options = []remote.Option{
		remote.WithContext(ctx), remote.WithTransport(connections), remote.WithAuthFromKeychain(authn.DefaultKeychain),
	}
	return options, connections.CloseIdleConnections
}

// explain adds to a registry's error what to do about it.
func explain(err error, repository name.Repository) error {
	refused, fromRegistry := errors.AsType[*transport.Error](err)
	switch {
	case !fromRegistry:
		return err
	case refused.StatusCode == http.StatusUnauthorized || refused.StatusCode == http.StatusForbidden:
		return fmt.Errorf("%w; check the name, and log in with `docker login %s`", err, repository.RegistryStr())
	case refused.StatusCode == http.StatusNotFound:
		return fmt.Errorf("%w; check the name, and that the registry has %s", err, repository.RepositoryStr())
	}
	return err
}
