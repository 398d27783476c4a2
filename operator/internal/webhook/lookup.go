package webhook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/profile"
	"github.com/assay-project/assay/operator/internal/resolve"
)

var errLookup = errors.New("cannot read")

func (w *Profiles) input(ctx context.Context, c change) (profile.Input, error) {
	ref := profile.ReferenceOf(c.after)
	p, err := w.find(ctx, c.namespace, ref)
	if err != nil {
		return profile.Input{}, err
	}
	if strings.EqualFold(p.Annotations[hardwarev1.AnnotationDisabled], "true") &&
		(c.before == nil || profile.ReferenceOf(c.before) != ref) {
		return profile.Input{}, fmt.Errorf("hardware profile %s/%s is disabled and takes no new workloads; choose another",
			p.Namespace, p.Name)
	}
	configs, err := w.configs(ctx, c)
	return profile.Input{Profile: p, Accelerator: w.accelerator(ctx, c.after), Configs: configs}, err
}

func (w *Profiles) find(ctx context.Context, own string, ref profile.Reference) (*hardwarev1.HardwareProfile, error) {
	if len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
		return nil, fmt.Errorf("%s is %q; write a profile's name, in lower case, and its namespace in %s",
			hardwarev1.AnnotationProfileName, ref.Name, hardwarev1.AnnotationProfileNamespace)
	}
	namespaces := []string{own}
	for _, shared := range w.SharedNamespaces {
		if !slices.Contains(namespaces, shared) {
			namespaces = append(namespaces, shared)
		}
	}
	if ref.Namespace != "" {
		if !slices.Contains(namespaces, ref.Namespace) {
			return nil, fmt.Errorf("%s is %q; a workload here may use the profiles of %s only",
				hardwarev1.AnnotationProfileNamespace, ref.Namespace, strings.Join(namespaces, " and "))
		}
		namespaces = []string{ref.Namespace}
	}
	for _, namespace := range namespaces {
		key := client.ObjectKey{Namespace: namespace, Name: ref.Name}
		p, err := w.get(ctx, key)
		if err == nil {
			return p, nil
		}
		if !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err) {
			return nil, fmt.Errorf("%w hardware profile %s: %w", errLookup, key, err)
		}
	}
	return nil, fmt.Errorf("hardware profile %q is not in namespace %s; name another, or remove the annotation %s",
		ref.Name, strings.Join(namespaces, " or "), hardwarev1.AnnotationProfileName)
}

// get also reads from an older CRD of Open Data Hub, which serves v1alpha1 alone.
func (w *Profiles) get(ctx context.Context, key client.ObjectKey) (*hardwarev1.HardwareProfile, error) {
	p := &hardwarev1.HardwareProfile{}
	if err := w.Live.Get(ctx, key, p); !meta.IsNoMatchError(err) {
		return p, err
	}
	old := &unstructured.Unstructured{}
	old.SetAPIVersion(hardwarev1.GroupVersion.Group + "/v1alpha1")
	old.SetKind("HardwareProfile")
	if err := w.Live.Get(ctx, key, old); err != nil {
		return nil, err
	}
	return p, runtime.DefaultUnstructuredConverter.FromUnstructured(old.Object, p)
}

// accelerator is the resource of an LLMService's runtime, or "". A service may be created before its runtime.
func (w *Profiles) accelerator(ctx context.Context, workload *unstructured.Unstructured) corev1.ResourceName {
	written, found, _ := unstructured.NestedMap(workload.Object, "spec", "runtime")
	var choice v1alpha1.RuntimeChoice
	if workload.GetKind() != "LLMService" || !found ||
		runtime.DefaultUnstructuredConverter.FromUnstructured(written, &choice) != nil {
		return ""
	}
	rt, err := resolve.Runtime(ctx, w.Runtimes, choice)
	if err != nil {
		return ""
	}
	return corev1.ResourceName(rt.Spec.Accelerator.ResourceName)
}
