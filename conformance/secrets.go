package conformance

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/devices"
)

func (st *stage) copySecrets(ctx context.Context, r *harness.Run) error {
	for _, name := range secretsOf(r.Profile) {
		var secret corev1.Secret
		if err := st.cluster.Get(ctx, client.ObjectKey{Namespace: st.SecretsFrom, Name: name}, &secret); err != nil {
			return fmt.Errorf("copy the Secret that the profile names from the namespace %s: %w", st.SecretsFrom, err)
		}
		secret.ObjectMeta = metav1.ObjectMeta{Namespace: r.Namespace.Name, Name: name}
		if err := st.cluster.Create(ctx, &secret); err != nil {
			return err
		}
	}
	return nil
}

// secretsOf lists the Secrets that a profile's manifests expect in their namespace.
func secretsOf(profile *devices.Profile) (names []string) {
	spec := profile.Service.Spec
	for _, secret := range spec.ImagePullSecrets {
		names = append(names, secret.Name)
	}
	if secret := spec.Model.Source.SecretRef; secret != nil {
		names = append(names, secret.Name)
	}
	for _, variable := range profile.Runtime.Spec.Container.Env {
		if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
			names = append(names, from.SecretKeyRef.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var secretName = regexp.MustCompile(`(?i)[_-](token|key|secret|password)$`)

// literalSecrets are the secrets that a profile spells out, in a variable such as HF_TOKEN or an argument such as --api-key.
func literalSecrets(profile *devices.Profile) (values []string) {
	m := harness.MainManifests(profile)
	for _, variable := range m.Env() {
		if secretName.MatchString(variable.Name) {
			values = append(values, variable.Value)
		}
	}
	args := append(m.Args(), "")
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if !strings.HasPrefix(name, "-") || !secretName.MatchString(name) {
			continue
		}
		if !joined {
			value = args[i+1]
		}
		values = append(values, value)
	}
	return values
}
