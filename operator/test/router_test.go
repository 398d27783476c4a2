package test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

var _ = Describe("A ModelRouter", func() {
	const name = "models"
	router := object[routerv1.ModelRouter](name)
	serving := func(service, model string) *v1alpha1.LLMService {
		svc := newService(namespace, service)
		svc.Spec.Runtime.ArgsOverride = []string{"--served-model-name", model}
		return svc
	}
	route := func(model, service string, keyRequired bool) routerv1.Model {
		address := await[corev1.Service](service).Spec.ClusterIP + ":80"
		return routerv1.Model{Name: model, Service: service, Address: address, KeyRequired: keyRequired}
	}
	haveRoutes := func(routes ...routerv1.Model) OmegaMatcher { return HaveField("Status.Models", Equal(routes)) }
	beDegraded := func(reason, message string) OmegaMatcher {
		return HaveField("Status.Conditions", ContainElement(And(
			HaveField("Type", "Degraded"), HaveField("Reason", reason), HaveField("Message", ContainSubstring(message)))))
	}

	It("follows the services of its namespace, or those that it selects, with no change to its pods", func() {
		locked := serving("locked", "b")
		locked.Labels = map[string]string{"tier": "public"}
		locked.Spec.Endpoint.Authentication = &v1alpha1.Authentication{SecretRef: v1alpha1.SecretKeyRef{Name: "keys"}}
		create(newRuntime(namespace), locked,
			parse("{apiVersion: serving.assay.dev/v1alpha1, kind: ModelRouter, metadata: {name: models}}"))
		Eventually(router).Should(haveRoutes(route("b", "locked", true)))
		Expect(await[corev1.Service](name).Spec.Ports).To(ConsistOf(HaveField("Port", int32(80))))

		create(serving("open", "a"))
		Eventually(router).Should(haveRoutes(route("a", "open", false), route("b", "locked", true)))
		edit(name, func(r *routerv1.ModelRouter) { r.Spec.Selector = &metav1.LabelSelector{MatchLabels: locked.Labels} })
		Eventually(router).Should(haveRoutes(route("b", "locked", true)))
		Expect(k8s.Delete(ctx, locked)).To(Succeed())
		Eventually(router).Should(HaveField("Status.Models", BeEmpty()))
		Expect(await[appsv1.Deployment](routerv1.DeploymentName(name)).Generation).To(BeEquivalentTo(1))
	})

	It("leaves a name with the older of two services, and reports both", func() {
		create(newRuntime(namespace), serving("older", "same"), &routerv1.ModelRouter{ObjectMeta: named(name)})
		time.Sleep(time.Second) // the grain of a creation time
		create(serving("newer", "same"))
		Eventually(router).Should(beDegraded(routerv1.ReasonDuplicateModel, `"same" goes to older, and not to newer`))
		Expect(router()).To(haveRoutes(route("same", "older", false)))
		Expect(k8s.Delete(ctx, serving("older", "same"))).To(Succeed())
		Eventually(router).Should(And(haveRoutes(route("same", "newer", false)), beDegraded("AsExpected", "")))
	})

	It("routes nothing to a Service that is not the model's own, and takes no name that is in use", func() {
		foreign := func(name string) *corev1.Service {
			return &corev1.Service{ObjectMeta: named(name), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
		}
		create(foreign(model), foreign(name), newRuntime(namespace), serving(model, "a"))
		expectFailure(v1alpha1.ReasonNameConflict, "Service "+model)
		create(&routerv1.ModelRouter{ObjectMeta: named(name)})
		Eventually(router).Should(
			And(beDegraded(v1alpha1.ReasonNameConflict, "Service models"), HaveField("Status.Models", BeEmpty())))
	})

	It("moves to port 443 with a certificate, and names a selector that is not valid", func() {
		create(&routerv1.ModelRouter{
			ObjectMeta: named(name), Spec: routerv1.ModelRouterSpec{TLS: &routerv1.TLS{SecretName: "tls"}},
		})
		Eventually(router).Should(HaveField("Status.EndpointURL", "https://models."+namespace+".svc/v1"))
		Expect(await[corev1.Service](name).Spec.Ports).To(ConsistOf(HaveField("Port", int32(443))))
		edit(name, func(r *routerv1.ModelRouter) {
			r.Spec.Selector = &metav1.LabelSelector{
				MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "a", Operator: "Is"}},
			}
		})
		Eventually(router).Should(beDegraded(v1alpha1.ReasonInvalidConfiguration, "spec.selector"))
	})
})

var _ = It("lets a gateway change two annotations of its pods, and nothing else", func() {
	deploy(func(svc *v1alpha1.LLMService, _ *v1alpha1.InferenceRuntime) { svc.Spec.Scaling.Min = 1 })
	var pods corev1.PodList
	Eventually(func() ([]corev1.Pod, error) {
		err := k8s.List(ctx, &pods, client.InNamespace(namespace), client.HasLabels{v1alpha1.LabelRuntime})
		return pods.Items, err
	}).Should(HaveLen(1))
	patch := func(text string) error {
		_, err := k8s.run("kubectl", "patch", "pod", pods.Items[0].Name, "--namespace", namespace, "--patch", text)
		return err
	}
	config := rest.CopyConfig(k8s.env.Config)
	config.Impersonate.UserName = "system:serviceaccount:" + namespace + ":" + v1alpha1.GatewayName(model)
	gateway := must(client.New(config, client.Options{}))
	asGateway := func(text string) error {
		return gateway.Patch(ctx, pods.Items[0].DeepCopy(), client.RawPatch(types.StrategicMergePatchType, []byte(text)))
	}

	Eventually(asGateway).WithArguments(`{"metadata":{"annotations":{"controller.kubernetes.io/pod-deletion-cost":"1"}}}`).
		Should(Succeed())
	Expect(asGateway(`{"metadata":{"annotations":{"serving.noctaya.io/demand":"{}"}}}`)).To(Succeed())
	for _, text := range []string{
		`{"spec":{"containers":[{"name":"serving","image":"registry.example/other"}]}}`,
		`{"spec":{"activeDeadlineSeconds":1}}`,
		`{"metadata":{"labels":{"app.kubernetes.io/managed-by":null}}}`,
		`{"metadata":{"annotations":{"other":"1"}}}`,
		`{"metadata":{"annotations":{"kubectl.kubernetes.io/default-container":null}}}`,
		`{"metadata":{"finalizers":["example.com/hold"]}}`,
		`{"metadata":{"ownerReferences":null}}`,
	} {
		Expect(asGateway(text)).To(MatchError(ContainSubstring("forbidden")), text)
	}
	Expect(patch(`{"metadata":{"labels":{"other":"1"}}}`)).To(Succeed(), "an administrator")
})
