package test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// model is the name of the service in most specs.
const model = "qwen"

type pointer[T any] interface {
	*T
	client.Object
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: namespace, Name: name} }

// newRuntime returns a runtime that is named after a namespace, as are its vendor and its nodes.
func newRuntime(namespace string) *v1alpha1.InferenceRuntime {
	return &v1alpha1.InferenceRuntime{ObjectMeta: metav1.ObjectMeta{Name: namespace}, Spec: v1alpha1.InferenceRuntimeSpec{
		Vendor:      namespace,
		Container:   v1alpha1.Container{Image: "registry.example/engine:1", Args: []string{"{{.Model.Path}}"}},
		Accelerator: v1alpha1.Accelerator{ResourceName: "nvidia.com/gpu", NodeSelector: map[string]string{"team": namespace}},
	}}
}

func newService(namespace, name string) *v1alpha1.LLMService {
	return &v1alpha1.LLMService{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: v1alpha1.LLMServiceSpec{
			Model:   v1alpha1.Model{Source: v1alpha1.ModelSource{URI: "hf://Qwen/Qwen3-0.6B"}},
			Runtime: v1alpha1.RuntimeChoice{Name: namespace},
			Cache:   v1alpha1.Cache{Strategy: v1alpha1.CacheNone},
		}}
}

// deploy creates a runtime and a service, after change has had its way with them.
func deploy(change func(*v1alpha1.LLMService, *v1alpha1.InferenceRuntime)) {
	GinkgoHelper()
	svc, rt := newService(namespace, model), newRuntime(namespace)
	if change != nil {
		change(svc, rt)
	}
	create(rt, svc)
}

func create(objects ...client.Object) {
	GinkgoHelper()
	for _, object := range objects {
		Expect(k8s.Create(ctx, object)).To(Succeed())
	}
}

// object returns a getter for Eventually.
func object[T any, P pointer[T]](name string) func() (P, error) {
	return func() (P, error) {
		o := P(new(T))
		return o, k8s.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, o)
	}
}

// await returns the object once it exists.
func await[T any, P pointer[T]](name string) (o P) {
	GinkgoHelper()
	Eventually(func() (err error) { o, err = object[T, P](name)(); return err }).Should(Succeed())
	return o
}

func edit[T any, P pointer[T]](name string, change func(P)) {
	GinkgoHelper()
	Expect(tryEdit(name, change)).To(Succeed())
}

func tryEdit[T any, P pointer[T]](name string, change func(P)) error {
	backoff := retry.DefaultRetry
	backoff.Steps = 100
	return retry.RetryOnConflict(backoff, func() error {
		o := await[T, P](name)
		change(o)
		return k8s.Update(ctx, o)
	})
}

var (
	service = object[v1alpha1.LLMService](model)
	backend = object[appsv1.Deployment](model)
)

// scale does what KEDA does.
func scale(replicas int32) {
	GinkgoHelper()
	body := &autoscalingv1.Scale{Spec: autoscalingv1.ScaleSpec{Replicas: replicas}}
	Expect(k8s.SubResource("scale").Update(ctx, await[appsv1.Deployment](model), client.WithSubResourceBody(body))).
		To(Succeed())
}

// haveCondition matches a service whose condition, for its present generation, is as given.
func haveCondition(
	kind string, status metav1.ConditionStatus, reason string, message ...types.GomegaMatcher,
) types.GomegaMatcher {
	return WithTransform(func(svc *v1alpha1.LLMService) metav1.Condition {
		if c := meta.FindStatusCondition(svc.Status.Conditions, kind); c != nil && c.ObservedGeneration == svc.Generation {
			return *c
		}
		return metav1.Condition{}
	}, And(HaveField("Status", status), HaveField("Reason", reason), HaveField("Message", And(message...))))
}

func beWaiting(phase v1alpha1.Phase, reason string) types.GomegaMatcher {
	return And(haveCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, reason), HaveField("Status.Phase", phase))
}

func beReady() types.GomegaMatcher {
	return And(haveCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonAvailable),
		HaveField("Status.Phase", v1alpha1.PhaseReady))
}

func beHealthy() types.GomegaMatcher {
	return haveCondition(v1alpha1.ConditionDegraded, metav1.ConditionFalse, v1alpha1.ReasonAsExpected)
}

// expectFailure waits for the reason in the service's status and in a warning event.
func expectFailure(reason, message string) {
	GinkgoHelper()
	Eventually(service).Should(And(
		haveCondition(v1alpha1.ConditionDegraded, metav1.ConditionTrue, reason, ContainSubstring(message)),
		HaveField("Status.Phase", v1alpha1.PhaseDegraded)))
	Eventually(func() ([]eventsv1.Event, error) {
		var list eventsv1.EventList
		err := k8s.List(ctx, &list, client.InNamespace(namespace))
		return list.Items, err
	}).Should(ContainElement(And(
		HaveField("Regarding.Kind", "LLMService"), HaveField("Type", corev1.EventTypeWarning), HaveField("Reason", reason))))
}

// parse reads a manifest into the spec's namespace.
func parse(manifest string) *unstructured.Unstructured {
	GinkgoHelper()
	o := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal([]byte(manifest), o)).To(Succeed())
	o.SetNamespace(namespace)
	return o
}
