package imagefacts

import (
	"context"
	"encoding/json"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
)

// Logins returns the credentials in a pull secret, by registry and optional path. Any other Secret has none, and
// neither has one that the kubelet could not read.
func Logins(secret corev1.Secret) map[string]authn.AuthConfig {
	var config struct {
		Auths map[string]authn.AuthConfig `json:"auths"`
	}
	if json.Unmarshal(secret.Data[corev1.DockerConfigJsonKey], &config) != nil &&
		json.Unmarshal(secret.Data[corev1.DockerConfigKey], &config.Auths) != nil {
		return nil
	}
	return config.Auths
}

// AddPullSecrets uses the pull secrets among secrets for later look-ups.
func (r *Recorder) AddPullSecrets(secrets ...corev1.Secret) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, secret := range secrets {
		for key, login := range Logins(secret) {
			r.logins[scope(key)] = login
		}
	}
}

// scope turns a key such as "https://index.docker.io/v1/" into a prefix of repository names.
func scope(key string) string {
	key = strings.TrimPrefix(strings.TrimPrefix(key, "https://"), "http://")
	host, below, _ := strings.Cut(strings.TrimSuffix(key, "/"), "/")
	if below == "v1" || below == "v2" {
		below = ""
	}
	if host == "docker.io" {
		host = name.DefaultRegistry
	}
	return path.Join(host, below)
}

// pullSecretFor returns the login with the longest scope that covers repository. A host may have wildcards.
func (r *Recorder) pullSecretFor(repository name.Repository) (authn.AuthConfig, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	best := ""
	for scope := range r.logins {
		host, below, _ := strings.Cut(scope, "/")
		// Each wildcard stands for one label, as for the kubelet.
		sameHost, _ := path.Match(strings.ReplaceAll(host, ".", "/"), strings.ReplaceAll(repository.RegistryStr(), ".", "/"))
		if sameHost && len(scope) > len(best) &&
			(below == "" || strings.HasPrefix(repository.RepositoryStr()+"/", below+"/")) {
			best = scope
		}
	}
	return r.logins[best], best != ""
}

func (r *Recorder) authenticator(ctx context.Context, repository name.Repository) (authn.Authenticator, error) {
	var auth authn.Authenticator
	if login, ok := r.pullSecretFor(repository); ok {
		auth = authn.FromConfig(login)
	} else {
		var err error
		if auth, err = authn.Resolve(ctx, authn.DefaultKeychain, repository); err != nil {
			return nil, err
		}
	}
	login, err := authn.Authorization(ctx, auth)
	if err == nil && r.options.Redactor != nil {
		r.options.Redactor.Add(login.Password, login.Auth, login.IdentityToken, login.RegistryToken)
	}
	return auth, err
}
