// Package kube is the suite's one way to a cluster. Everything, requests to pods included, goes
// through the API server, so a remote cluster and the lab look alike.
package kube

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/e2e-framework/klient/k8s/resources"
)

// Cluster is a connection to one cluster.
type Cluster struct {
	client.Client
	Clientset kubernetes.Interface
	Config    *rest.Config
	// Kubeconfig is what the connection was made from. It holds credentials. Other programs get KubeconfigForProgram.
	Kubeconfig []byte
	// Node, if set, takes the place of the API server as the way into pods. A cluster in memory has one.
	Node Node

	upgrades *upgrades
}

// Node reaches into running pods.
type Node interface {
	// Exec runs a command in a pod, and returns what it printed.
	Exec(pod *corev1.Pod, command []string) ([]byte, error)
	// Dial connects to a port of a pod.
	Dial(ctx context.Context, pod *corev1.Pod, port int) (net.Conn, error)
}

// ConnectNamed connects to a context of a kubeconfig file. Either may be empty, for kubectl's default.
func ConnectNamed(path, contextName string) (*Cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = path
	config, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	if contextName != "" {
		config.CurrentContext = contextName
	}
	if config.Contexts[config.CurrentContext] == nil {
		return nil, fmt.Errorf("the kubeconfig has no context %q; choose one of %q with -context",
			config.CurrentContext, slices.Sorted(maps.Keys(config.Contexts)))
	}
	if err := clientcmdapi.MinifyConfig(config); err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	kubeconfig, err := clientcmd.Write(*config)
	if err != nil {
		return nil, err
	}
	// As with kubectl, tokens that an auth-provider renews go back into the user's file.
	return connect(kubeconfig, clientcmd.PersisterForUser(rules, config.Contexts[config.CurrentContext].AuthInfo))
}

// Connect prepares clients for the current context of kubeconfig. It sends nothing yet.
func Connect(kubeconfig []byte) (*Cluster, error) { return connect(kubeconfig, nil) }

func connect(kubeconfig []byte, tokens rest.AuthProviderConfigPersister) (*Cluster, error) {
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	if config.AuthProvider != nil && tokens == nil {
		return nil, errors.New("a kubeconfig with an auth-provider must be a file, which can take renewed tokens")
	}
	config.AuthConfigPersister = tokens
	config.QPS = -1 // polls are paced already
	config.WarningHandler = rest.NoWarnings{}
	config.UserAgent = "assay"
	clientset, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	res, err := resources.New(config)
	if err != nil {
		return nil, err
	}
	return &Cluster{
		Client: res.GetControllerRuntimeClient(), Clientset: clientset,
		Config: config, Kubeconfig: kubeconfig, upgrades: &upgrades{},
	}, nil
}

// Pods lists the pods that match selector. An empty namespace means all.
func (c *Cluster) Pods(ctx context.Context, namespace string, selector labels.Selector) ([]corev1.Pod, error) {
	var list corev1.PodList
	err := c.List(ctx, &list, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: selector})
	return list.Items, err
}

// PodsMatching is Pods for a selector as kubectl takes it.
func (c *Cluster) PodsMatching(ctx context.Context, namespace, selector string) ([]corev1.Pod, error) {
	parsed, err := labels.Parse(selector)
	if err != nil {
		return nil, err
	}
	return c.Pods(ctx, namespace, parsed)
}

// Replace creates a Secret, or overwrites the one of that name that an earlier run left in a kept namespace.
func (c *Cluster) Replace(ctx context.Context, secret *corev1.Secret) error {
	err := c.Create(ctx, secret)
	if apierrors.IsAlreadyExists(err) {
		return c.Update(ctx, secret)
	}
	return err
}

// Decode reads the objects of a YAML stream.
func Decode(manifests []byte) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(bufio.NewReader(bytes.NewReader(manifests)))
	for {
		object := &unstructured.Unstructured{}
		switch err := decoder.Decode(&object.Object); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, err
		case object.Object != nil:
			objects = append(objects, object)
		}
	}
}
