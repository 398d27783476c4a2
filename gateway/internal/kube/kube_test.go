package kube_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/internal/launch"
	"github.com/assay-project/assay/internal/launch/wire"
	"github.com/assay-project/assay/internal/programs"
	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name, Namespace: "default"} }

// startAPIServer returns an administrator, and a client with only the rights that package launch grants.
func startAPIServer(t *testing.T) (client.Client, *kube.Client) {
	apiServer, err := programs.Find("kube-apiserver")
	must(t, err)
	etcd, err := programs.Find("etcd")
	must(t, err)
	environment := &envtest.Environment{
		UseExistingCluster: new(false), ControlPlaneStartTimeout: 3 * time.Minute, ControlPlaneStopTimeout: time.Minute,
	}
	environment.CRDDirectoryPaths, environment.ErrorIfCRDPathMissing = []string{"../../../operator/chart/assay/crds"}, true
	environment.ControlPlane.Etcd = &envtest.Etcd{Path: etcd}
	environment.ControlPlane.GetAPIServer().Path = apiServer
	environment.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none")
	config, err := environment.Start()
	must(t, err)
	t.Cleanup(func() { must(t, environment.Stop()) })
	admin, err := client.New(config, client.Options{})
	must(t, err)

	rules := append(launch.Rules("model", []string{"backend"}), launch.RouterRules("models")...)
	account, token := &corev1.ServiceAccount{ObjectMeta: named("gateway")}, &authenticationv1.TokenRequest{}
	must(t, admin.Create(t.Context(), account))
	must(t, admin.Create(t.Context(), &rbacv1.Role{ObjectMeta: named("gateway"), Rules: rules}))
	must(t, admin.Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: named("gateway"),
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: "gateway"},
		Subjects:   []rbacv1.Subject{{Kind: "ServiceAccount", Name: "gateway", Namespace: "default"}},
	}))
	must(t, admin.SubResource("token").Create(t.Context(), account, token))
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "token"), []byte(token.Status.Token), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "ca.crt"), config.CAData, 0o600))
	gateway, err := kube.NewClient(kube.Config{
		Server: strings.TrimSuffix(config.Host, "/"), CredentialsDir: dir, Namespace: "default",
	})
	must(t, err)
	t.Cleanup(gateway.Close)
	return admin, gateway
}

// slice lists one pod. Its address is from a range kept for documentation, and is never dialled.
func slice(name, service, address string, conditions discoveryv1.EndpointConditions) *discoveryv1.EndpointSlice {
	s := &discoveryv1.EndpointSlice{
		ObjectMeta:  named(name),
		AddressType: discoveryv1.AddressTypeIPv4,
		Ports:       []discoveryv1.EndpointPort{{Port: new(int32(8000))}},
		Endpoints: []discoveryv1.Endpoint{
			{Addresses: []string{address}, Conditions: conditions, TargetRef: &corev1.ObjectReference{Name: "backend"}},
		},
	}
	if strings.Contains(address, ":") {
		s.AddressType = discoveryv1.AddressTypeIPv6
	}
	s.Labels = map[string]string{discoveryv1.LabelServiceName: service}
	return s
}

func TestAgainstARealAPIServer(t *testing.T) {
	admin, gateway := startAPIServer(t)

	t.Run("a watch follows a pod's life", func(t *testing.T) {
		v4 := slice("v4", "n-backend", "192.0.2.1", discoveryv1.EndpointConditions{Ready: new(false), Serving: new(false)})
		must(t, admin.Create(t.Context(), v4))
		must(t, admin.Create(t.Context(), slice("other", "other", "192.0.2.0", discoveryv1.EndpointConditions{})))

		updates := make(chan []kube.Endpoint, 100)
		ctx, cancel := context.WithCancel(t.Context())
		var watching sync.WaitGroup
		defer watching.Wait()
		defer cancel()
		watching.Go(func() { gateway.Watch(ctx, "n-backend", func(e []kube.Endpoint) { updates <- e }) })
		expect := func(want ...kube.Endpoint) {
			t.Helper()
			select {
			case got := <-updates:
				if !slices.Equal(got, want) {
					t.Fatalf("got %+v, want %+v", got, want)
				}
			case <-time.After(time.Minute):
				t.Fatalf("no update; want %+v", want)
			}
		}
		pod := kube.Endpoint{Name: "backend", Host: "192.0.2.1", Port: 8000}
		expect(pod)

		v4.Endpoints[0].Conditions = discoveryv1.EndpointConditions{Ready: new(true)}
		must(t, admin.Update(t.Context(), v4))
		pod.Serving = true
		expect(pod)

		// The same pod in the other IP family is one endpoint, which terminates as soon as either slice says so.
		v6 := slice("v6", "n-backend", "2001:db8::1", discoveryv1.EndpointConditions{
			Serving: new(true), Terminating: new(true),
		})
		must(t, admin.Create(t.Context(), v6))
		pod.Terminating = true
		expect(pod)

		must(t, admin.Delete(t.Context(), v4))
		pod.Host = "2001:db8::1"
		expect(pod)
		must(t, admin.Delete(t.Context(), v6))
		expect()
	})

	t.Run("only backend pods can be given a cost", func(t *testing.T) {
		backend := &corev1.Pod{
			ObjectMeta: named("backend"), Spec: corev1.PodSpec{
				Containers: []corev1.Container{{Name: "serving", Image: "engine"}},
			},
		}
		launch.Drain{Timeout: time.Minute}.Apply(&backend.Spec, "gateway")
		must(t, admin.Create(t.Context(), backend))
		must(t, admin.Create(t.Context(), &corev1.Pod{ObjectMeta: named("other"), Spec: backend.Spec}))

		must(t, gateway.SetDeletionCost(t.Context(), "backend", 3))
		must(t, admin.Get(t.Context(), client.ObjectKeyFromObject(backend), backend))
		if got := backend.Annotations[corev1.PodDeletionCost]; got != "3" {
			t.Errorf("got the cost %q, want 3", got)
		}
		if err := gateway.SetDeletionCost(t.Context(), "other", 3); err == nil || !strings.Contains(err.Error(), "403") {
			t.Errorf("another pod: want 403, got %v", err)
		}
	})

	t.Run("only its own service's wait for a device can be read", func(t *testing.T) {
		service := &unstructured.Unstructured{}
		must(t, service.UnmarshalJSON([]byte(`{"apiVersion": "serving.noctaya.io/v1alpha1", "kind": "LLMService",
			"metadata": {"namespace": "default", "name": "model"},
			"spec": {"model": {"source": {"uri": "hf://org/name"}}, "runtime": {"name": "any"}}}`)))
		must(t, admin.Create(t.Context(), service))
		for _, status := range []string{"True", "False"} {
			patch := `{"status": {"conditions": [{"type": "WaitingForDevice", "status": "` + status + `",
				"reason": "NoDeviceFree", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`
			must(t, admin.Status().Patch(t.Context(), service, client.RawPatch(types.MergePatchType, []byte(patch))))
			// The answer comes from the API server's cache, which may lag.
			agrees := func(ctx context.Context) (bool, error) {
				obstacle, err := gateway.Obstacle(ctx, "model")
				return err == nil && obstacle.NoDevice == (status == "True"), nil
			}
			must(t, wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, 30*time.Second, true, agrees))
		}
		if _, err := gateway.Obstacle(t.Context(), "other"); err == nil || !strings.Contains(err.Error(), "403") {
			t.Errorf("another service: want 403, got %v", err)
		}
	})

	t.Run("a router follows its own routes", func(t *testing.T) {
		router := &routerv1.ModelRouter{ObjectMeta: named("models")}
		must(t, routerv1.AddToScheme(admin.Scheme()))
		must(t, admin.Create(t.Context(), router))
		var routes atomic.Pointer[[]wire.Route]
		ctx, cancel := context.WithCancel(t.Context())
		var watching sync.WaitGroup
		defer watching.Wait()
		defer cancel()
		watching.Go(func() { gateway.WatchRoutes(ctx, "models", func(all []wire.Route) { routes.Store(&all) }) })
		for _, name := range []string{"first", "second"} {
			route := wire.Route{Name: name, Service: "s", Address: "192.0.2.1:80", KeyRequired: true}
			router.Status.Models = []routerv1.Model{routerv1.Model(route)}
			must(t, admin.Status().Update(t.Context(), router))
			arrived := func(context.Context) (bool, error) {
				return routes.Load() != nil && slices.Equal(*routes.Load(), []wire.Route{route}), nil
			}
			must(t, wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, 30*time.Second, true, arrived))
		}
	})

	t.Run("the gateway's pod meets the restricted standard", func(t *testing.T) {
		labels := map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}
		must(t, admin.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "strict", Labels: labels}}))
		key := &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: "keys"}, Key: "key"}
		spec := launch.Serve{Key: key, ScalerTLSSecret: "tls"}.PodSpec("gateway", "gateway")
		must(t, admin.Create(t.Context(), &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "gateway", Namespace: "strict"}, Spec: spec,
		}))
	})
}
