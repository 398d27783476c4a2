package template

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/internal/openshift"
)

// driver deploys a folder's templates.
type driver struct{ *Folder }

func (d driver) Accepts(m workload.Spec) ([]string, error) {
	given, err := valuesOf(m, workload.BackendPod(m, ""))
	if err != nil {
		return nil, err
	}
	_, renderErr := d.render(given)
	_, locateErr := d.locate(given)
	problems := []error{renderErr, locateErr}
	for _, field := range m.APIFields() {
		problems = append(problems, fmt.Errorf("the stack %s cannot express %s; remove it from the profile's service.yaml",
			d.Name, field))
	}
	used := slices.Clone(d.Supplies)
	for _, t := range d.templates {
		used = append(used, namesIn(t.document)...)
	}
	for _, name := range given.lostBy(used) {
		problems = append(problems, fmt.Errorf("the stack %s cannot express %s, which the profile sets; use ${%[2]s} "+
			"in a template, list it under supplies in %s, or change the profile", d.Name, name, descriptionFile))
	}
	return nil, errors.Join(problems...)
}

func (d driver) Labels(m workload.Spec) labels.Set { return labels.Set{d.Backend.Label: m.Name()} }

func (d driver) Deploy(ctx context.Context, site stack.Site, m workload.Spec) (stack.Service, error) {
	pod := workload.BackendPod(m, site.StagerImage)
	openshift.Fit(&pod.Spec, site.Namespace)
	given, err := valuesOf(m, pod)
	if err != nil {
		return nil, err
	}
	objects, renderErr := d.render(given)
	at, locateErr := d.locate(given)
	if err := cmp.Or(renderErr, locateErr); err != nil {
		return nil, err
	}
	for i, object := range objects {
		if namespaced, err := site.Cluster.IsObjectNamespaced(object); err != nil || !namespaced {
			outside := errors.New("kind: its objects are in no namespace, and a template cannot leave the run's")
			return nil, in(d.templates[i].file, cmp.Or(err, outside))
		}
	}
	s := &service{Folder: d.Folder, cluster: site.Cluster, at: at, objects: objects, anchor: anchorOf(m)}
	return s, s.create(ctx, site, m, pod)
}

// anchorOf is a ConfigMap that owns all of a service's objects. Deleting it removes them, whatever their kinds.
func anchorOf(m workload.Spec) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Namespace: m.Namespace(), Name: "assay-service-" + m.Name(), Labels: labels.Set{workload.ServiceLabel: m.Name()},
	}}
}

// create makes what the pod needs in its namespace, and then the stack's own objects.
func (s *service) create(ctx context.Context, site stack.Site, m workload.Spec, pod *corev1.Pod) error {
	if err := site.Cluster.Create(ctx, s.anchor); err != nil {
		return err
	}
	owner := []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: s.anchor.Name, UID: s.anchor.UID}}
	// Pods share these, and they go with the namespace.
	for _, claim := range workload.ClaimTemplates(pod) {
		if err := site.Cluster.Create(ctx, claim); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	var err error
	switch cache := m.Cache().Claim(m.Namespace(), workload.CacheClaim(m.Name())); {
	case site.InheritedClaim != "":
		err = site.Adopt(ctx, s.anchor)
	case m.CacheIsOnAClaim():
		cache.OwnerReferences = owner
		site.Keep("assay-cache", cache)
		err = site.Cluster.Create(ctx, cache)
	}
	if err != nil {
		return err
	}
	for i, object := range s.objects {
		file := s.templates[i].file
		object.SetOwnerReferences(owner)
		site.Keep(strings.TrimSuffix(file, path.Ext(file)), object)
		if err := site.Create(ctx, m.Name(), object); err != nil {
			return in(file, err)
		}
	}
	return nil
}

// DeleteServices deletes the services that any folder's templates made in a namespace.
func DeleteServices(ctx context.Context, cluster *kube.Cluster, namespace string) (err error) {
	var anchors corev1.ConfigMapList
	// A user who may not list them has made none.
	_ = cluster.List(ctx, &anchors, client.InNamespace(namespace), client.HasLabels{workload.ServiceLabel})
	for _, anchor := range anchors.Items {
		err = errors.Join(err, client.IgnoreNotFound(cluster.Delete(ctx, &anchor)))
	}
	return err
}
