//go:build lab

package labtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya/helm"
	hardware "github.com/assay-project/assay/operator/api/hardware/v1"
)

// assignedID is the user and the group in restrictedV2. OpenShift's are far higher, but the lab has only 65,536 IDs.
const assignedID = 23456

// restrictedV2 imitates that SCC of OpenShift in every namespace that is created after it. The namespace is given a
// user and a group, its pods run as those, and a pod that names others or mounts from its node is refused.
const restrictedV2 = `
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: assign-ids}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [namespaces]}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: >-
          Object{metadata: Object.metadata{labels: {"scc": "restricted-v2"}, annotations: {
            "openshift.io/sa.scc.uid-range": "23456/100", "openshift.io/sa.scc.supplemental-groups": "23456/100"}}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: assign-ids}
spec: {policyName: assign-ids}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: default-ids}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    namespaceSelector: {matchLabels: {scc: restricted-v2}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: >-
          Object{spec: Object.spec{securityContext: Object.spec.securityContext{
            runAsUser: object.spec.?securityContext.?runAsUser.orValue(23456),
            fsGroup: object.spec.?securityContext.?fsGroup.orValue(23456)}}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: default-ids}
spec: {policyName: default-ids}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: restricted-v2}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {scc: restricted-v2}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  validations:
    - message: runAsUser must be in the namespace's range
      expression: >-
        object.spec.securityContext.runAsUser == 23456 &&
        (object.spec.containers + object.spec.?initContainers.orValue([])).all(c,
          c.?securityContext.?runAsUser.orValue(23456) == 23456)
    - message: fsGroup is not an allowed group
      expression: object.spec.securityContext.fsGroup == 23456
    - message: hostPath volumes are not allowed to be used
      expression: object.spec.?volumes.orValue([]).all(v, !has(v.hostPath))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: restricted-v2}
spec: {policyName: restricted-v2, validationActions: [Deny]}
`

// kserveCRD is enough of KServe for other people's services to be created.
const kserveCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: inferenceservices.serving.kserve.io}
spec:
  group: serving.kserve.io
  names: {kind: InferenceService, plural: inferenceservices}
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

// othersServices name a profile of Open Data Hub's, which Assay's webhook would not find.
const othersServices = `
{apiVersion: serving.kserve.io/v1beta1, kind: InferenceService, spec: {predictor: {model: {}}}}
---
{apiVersion: serving.noctaya.io/v1alpha1, kind: LLMService,
 spec: {model: {source: {uri: "hf://a/b"}}, runtime: {name: theirs}}}
`

// The cluster has no operator, so the run's own is under the same rules, and helm goes through the proxy too.
func TestOpenShiftBehindAProxyThatPassesOnlyWebSockets(t *testing.T) {
	c := startCluster(t, "nvidia", lab.Config{WithoutOperator: true})
	kubetest.AddSCCs(t, c.Cluster)
	kubetest.Create(t, c.Cluster, kserveCRD+"---"+restrictedV2)
	c.awaitRefusalOfAFixedUser(t)
	proxy := c.startProxy(t, "websocket")
	before := c.contents(t)

	run, dir := startRun(t, "--level=scale-to-zero", "--device=nvidia", "--kubeconfig="+proxy.kubeconfig,
		"--namespace=restricted", "--operator-image="+c.images.Operator, "--gateway-image="+c.images.Gateway)
	if !run.until("waiting for the backend to stay at zero") {
		t.Fatal("the run never got to the top level")
	}
	for _, namespace := range []string{"restricted", helm.Namespace} {
		pods, err := c.PodsMatching(t.Context(), namespace, "")
		if len(pods) == 0 || *pods[0].Spec.SecurityContext.RunAsUser != assignedID {
			t.Errorf("the pods of %s were not given the namespace's user: %s (%v)", namespace, kube.Describe(pods...), err)
		}
	}
	for _, service := range othersWorkloads(t) {
		if err := c.Create(t.Context(), service, client.DryRunAll); err != nil {
			t.Errorf("the run got in the way of another team's %s: %v", service.GetKind(), err)
		}
	}
	// The same service shows that the webhook is at work in the run's own namespace.
	own := othersWorkloads(t)[1]
	own.SetNamespace("restricted")
	if err := c.Create(t.Context(), own, client.DryRunAll); !strings.Contains(fmt.Sprint(err), "may use the profiles of") {
		t.Errorf("in the run's namespace: %v, want the webhook's refusal", err)
	}
	run.exits(0)
	wantTopLevel(t, verified(t, dir), 2)
	proxy.wantStreams(t)
	must(t, kube.Await(t.Context(), "the cluster to be as it was", time.Minute, func(context.Context) error {
		if after := c.contents(t); !slices.Equal(before, after) {
			return fmt.Errorf("it has %q", after)
		}
		return nil
	}))

	t.Run("a proxy that passes only SPDY", func(t *testing.T) {
		proxy := c.startProxy(t, "SPDY/3.1")
		run, _ := startRun(t, "--level=runtime", "--device=nvidia", "--kubeconfig="+proxy.kubeconfig,
			"--only=runtime.inventory,runtime.serves")
		run.exits(0)
		proxy.wantStreams(t)
	})
}

func othersWorkloads(t *testing.T) []*unstructured.Unstructured {
	services, err := kube.Decode([]byte(othersServices))
	must(t, err)
	for _, service := range services {
		service.SetNamespace(metav1.NamespaceDefault)
		service.SetName("theirs")
		service.SetAnnotations(map[string]string{
			hardware.AnnotationProfileName: "gpu", hardware.AnnotationProfileNamespace: "opendatahub",
		})
	}
	return services
}

// awaitRefusalOfAFixedUser returns once restrictedV2 is in force, and a wait has quoted what it says of a Deployment.
func (c cluster) awaitRefusalOfAFixedUser(t *testing.T) {
	example := func() *corev1.Namespace { return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "example"}} }
	must(t, kube.Await(t.Context(), "namespaces to get IDs", time.Minute, func(ctx context.Context) error {
		namespace := example()
		if err := c.Create(ctx, namespace, client.DryRunAll); err != nil || namespace.Labels["scc"] == "" {
			return errors.Join(errors.New("they get none"), err)
		}
		return nil
	}))
	must(t, c.Create(t.Context(), example()))
	must(t, kube.Await(t.Context(), "a fixed user to be refused", time.Minute, func(ctx context.Context) error {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "example", Name: "fixed"}, Spec: corev1.PodSpec{
			SecurityContext: &corev1.PodSecurityContext{RunAsUser: new(int64(65532))},
			Containers:      []corev1.Container{{Name: "main", Image: c.images.Gateway}},
		}}
		if answer := fmt.Sprint(c.Create(ctx, pod, client.DryRunAll)); !strings.Contains(answer, "must be in the") {
			return errors.New("the answer is " + answer)
		}
		return nil
	}))
	kubetest.Create(t, c.Cluster, `
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: example, name: fixed}
spec:
  selector: {matchLabels: {app: fixed}}
  template:
    metadata: {labels: {app: fixed}}
    spec: {containers: [{name: main, image: "`+c.images.Gateway+`", securityContext: {runAsUser: 65532}}]}
`)
	must(t, kube.Await(t.Context(), "the refusal to be quoted", time.Minute, func(ctx context.Context) error {
		seen := fmt.Sprint(c.RolledOut("example", "fixed")(ctx))
		if !strings.Contains(seen, "ReplicaFailure") || !strings.Contains(seen, "must be in the namespace's range") {
			return errors.New(seen)
		}
		return nil
	}))
}
