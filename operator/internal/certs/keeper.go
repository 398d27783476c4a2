// Package certs keeps the webhooks' serving certificate. It lives in a Secret that every replica reads through the API,
// so none waits for kubelet to project a volume, and its authority is written into the webhook configurations.
package certs

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Names that the chart uses too. The configurations' name sorts before KServe's, whose defaults would otherwise pass
// for the user's values.
const (
	ServiceName       = "assay-webhook"
	SecretName        = "assay-webhook-certificate"
	ConfigurationName = "assay-hardware-profiles"
)

// Keeper issues, renews and serves the certificate. It runs in every replica; the API server settles their races.
type Keeper struct {
	// Namespace holds the Service and the Secret.
	Namespace string

	client  client.Client
	serving atomic.Pointer[tls.Certificate]
}

// Watch adds the Keeper's three objects to a cache's options, by name, which is all that its rights allow.
func (k *Keeper) Watch(options *cache.Options) {
	named := func(name string) fields.Selector { return fields.OneTermEqualSelector(metav1.ObjectNameField, name) }
	options.ByObject[&corev1.Secret{}] = cache.ByObject{
		Namespaces: map[string]cache.Config{k.Namespace: {}}, Field: named(SecretName), Label: labels.Everything(),
	}
	configuration := cache.ByObject{Field: named(ConfigurationName), Label: labels.Everything()}
	options.ByObject[&admissionv1.MutatingWebhookConfiguration{}] = configuration
	options.ByObject[&admissionv1.ValidatingWebhookConfiguration{}] = configuration
}

// Add runs the Keeper in a manager whose cache options went through [Keeper.Watch].
func (k *Keeper) Add(mgr manager.Manager) error {
	k.client = mgr.GetClient()
	one := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: k.Namespace, Name: SecretName}}}
	})
	return builder.ControllerManagedBy(mgr).
		Named("certificate").
		WithOptions(controller.Options{NeedLeaderElection: new(false)}).
		Watches(&corev1.Secret{}, one).
		Watches(&admissionv1.MutatingWebhookConfiguration{}, one).
		Watches(&admissionv1.ValidatingWebhookConfiguration{}, one).
		Complete(k)
}

// Certificate is a [tls.Config.GetCertificate].
func (k *Keeper) Certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if certificate := k.serving.Load(); certificate != nil {
		return certificate, nil
	}
	return nil, errors.New("no certificate yet: waiting for the webhook configurations " + ConfigurationName)
}

// Ready is a readiness check that passes once the API server can call this replica.
func (k *Keeper) Ready(*http.Request) error {
	_, err := k.Certificate(nil)
	return err
}

// Reconcile serves a certificate only after both configurations trust it.
func (k *Keeper) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	certificate, authorities, err := k.current(ctx, request.NamespacedName)
	if err == nil {
		err = k.publish(ctx, authorities)
	}
	switch {
	case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err):
		return reconcile.Result{RequeueAfter: time.Second}, nil // another replica, or the installer, is at work
	case err != nil:
		return reconcile.Result{}, err
	}
	k.serving.Store(certificate)
	return reconcile.Result{RequeueAfter: time.Hour}, nil
}

func (k *Keeper) current(ctx context.Context, key client.ObjectKey) (*tls.Certificate, []byte, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	host := ServiceName + "." + k.Namespace + ".svc"
	var certificate *tls.Certificate
	_, err := controllerutil.CreateOrUpdate(ctx, k.client, secret, func() (err error) {
		if certificate, err = load(secret.Data, host, time.Now().Add(renewBefore)); err == nil {
			return nil
		}
		if secret.Data, err = issue(secret.Data, host); err == nil {
			certificate, err = load(secret.Data, host, time.Now())
		}
		return err
	})
	return certificate, secret.Data[authorityKey], err
}

func (k *Keeper) publish(ctx context.Context, authorities []byte) error {
	var mutating admissionv1.MutatingWebhookConfiguration
	var validating admissionv1.ValidatingWebhookConfiguration
	key := client.ObjectKey{Name: ConfigurationName}
	if err := cmp.Or(k.client.Get(ctx, key, &mutating), k.client.Get(ctx, key, &validating)); err != nil {
		return err
	}
	stale := map[client.Object]bool{}
	trust := func(configuration client.Object, hook *admissionv1.WebhookClientConfig) {
		if !bytes.Equal(hook.CABundle, authorities) {
			hook.CABundle, stale[configuration] = authorities, true
		}
	}
	for i := range mutating.Webhooks {
		trust(&mutating, &mutating.Webhooks[i].ClientConfig)
	}
	for i := range validating.Webhooks {
		trust(&validating, &validating.Webhooks[i].ClientConfig)
	}
	for configuration := range stale {
		if err := k.client.Update(ctx, configuration); err != nil {
			return err
		}
	}
	return nil
}
