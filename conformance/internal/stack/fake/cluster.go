// Package fake is a cluster and a serving stack in memory, for the tests of the harness and the checks.
//
// Its pods run the stub's real engine, on the simulated devices of a profile. It uses no socket and no process, so
// within synctest.Test its waits take no time.
package fake

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	fakeclient "sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/stub/simulation"
)

// Image is the only image that the cluster can pull. It stands for the stub's.
const Image = "assay-stub"

// Cluster has one node. It runs until its test ends.
type Cluster struct {
	*kube.Cluster
	// ToolListsAll makes the vendor's tool show all of the node's devices in every pod, as one that reads sysfs does.
	ToolListsAll bool

	t       testing.TB
	running sync.WaitGroup
	node    *corev1.Node
	plugin  *plugin

	// mu guards the maps, the plugin, and what changes in a container. Nothing waits while it is held.
	mu         sync.Mutex
	containers map[client.ObjectKey]*container
	logs       map[client.ObjectKey]string
	// weights has the file that was downloaded to each volume, as a line of the cache's listing.
	weights map[string]string
}

// NewCluster returns a cluster with a number of the profile's simulated devices, whose plugin may have a fault.
func NewCluster(t testing.TB, profile *devices.Profile, count int, fault simulation.Fault) *Cluster {
	c := &Cluster{t: t, plugin: newPlugin(t, profile, count, fault), containers: map[client.ObjectKey]*container{}}
	c.logs, c.weights = map[client.ObjectKey]string{}, map[string]string{}
	c.node = &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node", Labels: profile.SimulatedNode().Labels}}
	c.node.Status = c.plugin.advertised()
	clientset := kubernetes.NewForConfigOrDie(&rest.Config{Transport: c.rawRoutes(), QPS: -1})
	c.Cluster = &kube.Cluster{Client: c.newClient(), Clientset: clientset, Node: c}
	t.Cleanup(c.running.Wait)
	return c
}

// must fails the test for an error of the fake itself, which no check should be blamed for.
func (c *Cluster) must(err error) {
	if err != nil {
		c.t.Errorf("the fake cluster broke: %v", err)
	}
}

func (c *Cluster) newClient() client.Client {
	// The default tracker also records managed fields, which is slow.
	tracker := clienttesting.NewObjectTracker(scheme.Scheme, scheme.Codecs.UniversalDecoder())
	api := fakeclient.NewClientBuilder().WithObjectTracker(tracker).WithObjects(c.node.DeepCopy())
	api.WithInterceptorFuncs(interceptor.Funcs{Create: c.create, Delete: c.delete})
	pod, event := &corev1.Pod{}, &corev1.Event{}
	index(api, pod, "spec.nodeName", func(p *corev1.Pod) string { return p.Spec.NodeName })
	index(api, event, "reason", func(e *corev1.Event) string { return e.Reason })
	index(api, event, "involvedObject.uid", func(e *corev1.Event) string { return string(e.InvolvedObject.UID) })
	index(api, event, "involvedObject.fieldPath", func(e *corev1.Event) string { return e.InvolvedObject.FieldPath })
	return api.Build()
}

// index lets a list select objects by a field.
func index[O client.Object](builder *fakeclient.ClientBuilder, kind O, field string, value func(O) string) {
	builder.WithIndex(kind, field, func(object client.Object) []string { return []string{value(object.(O))} })
}

// create hands each new pod to kubelet, whose finalizer keeps a deleted pod until its container has ended.
func (c *Cluster) create(ctx context.Context, api client.WithWatch, o client.Object, how ...client.CreateOption) error {
	o.SetUID(uuid.NewUUID())
	o.SetCreationTimestamp(metav1.Now())
	pod, isPod := o.(*corev1.Pod)
	if !isPod {
		return api.Create(ctx, o, how...)
	}
	pod.Finalizers = []string{"assay.dev/kubelet"}
	pod.Status.Phase = corev1.PodPending
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := api.Create(ctx, pod, how...); err != nil {
		return err
	}
	deleted, markDeleted := context.WithCancel(c.t.Context())
	created := &container{Cluster: c, pod: pod.DeepCopy(), deleted: deleted, markDeleted: markDeleted}
	c.containers[client.ObjectKeyFromObject(pod)] = created
	c.running.Go(created.live)
	return nil
}

func (c *Cluster) delete(ctx context.Context, api client.WithWatch, o client.Object, how ...client.DeleteOption) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := api.Delete(ctx, o, how...)
	if _, isPod := o.(*corev1.Pod); isPod && err == nil {
		c.containers[client.ObjectKeyFromObject(o)].markDeleted()
	}
	return err
}

// routes answers a client's requests with no connection.
type routes struct{ *http.ServeMux }

func (r routes) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	r.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

// rawRoutes are what the API server has besides objects.
func (c *Cluster) rawRoutes() routes {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /version", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"gitVersion": "v0.0.0-fake"}`)
	})
	mux.HandleFunc("GET /api/v1/namespaces/{namespace}/pods/{name}/log", func(w http.ResponseWriter, r *http.Request) {
		key := client.ObjectKey{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}
		c.locked(func() { fmt.Fprint(w, c.logs[key]) })
	})
	return routes{mux}
}
