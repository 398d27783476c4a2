package kube

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

const localRegistryKey = "localRegistryHosting.v1"

// LocalRegistry is how a development cluster says where its own registry is (KEP-1755).
type LocalRegistry struct {
	// Host is the address on the user's machine.
	Host string `json:"host"`
	// HostFromContainerRuntime is the address in image references, if it differs.
	HostFromContainerRuntime string `json:"hostFromContainerRuntime,omitempty"`
}

// ConfigMap is the object that announces r.
func (r LocalRegistry) ConfigMap() *corev1.ConfigMap {
	text, _ := yaml.Marshal(r) // two strings always encode
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespacePublic, Name: "local-registry-hosting"},
		Data:       map[string]string{localRegistryKey: string(text)},
	}
}

// LocalRegistry returns what the cluster announces. It is zero if there is nothing to read.
func (c *Cluster) LocalRegistry(ctx context.Context) (r LocalRegistry) {
	var announced corev1.ConfigMap
	if c.Get(ctx, client.ObjectKeyFromObject(r.ConfigMap()), &announced) != nil ||
		yaml.Unmarshal([]byte(announced.Data[localRegistryKey]), &r) != nil {
		return LocalRegistry{}
	}
	return r
}
