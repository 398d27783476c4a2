// Package quota holds Kubernetes' rules for the different kinds of resource.
package quota

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Extended reports whether name is a resource that a device plugin or an administrator advertises.
func Extended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

// Exact reports whether a container's request for name must equal its limit.
func Exact(name corev1.ResourceName) bool {
	return Extended(name) || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

// Whole reports whether q has no fraction.
func Whole(q resource.Quantity) bool {
	rounded := q.DeepCopy()
	return rounded.RoundUp(0)
}
