package kube

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
)

// Exec runs a command in a container and returns what it printed. An error includes its error output, and then the
// start of the rest, since that is where some tools complain.
func (c *Cluster) Exec(ctx context.Context, pod *corev1.Pod, container string, command []string) ([]byte, error) {
	if c.Node != nil {
		return c.Node.Exec(pod, command)
	}
	var stdout, stderr bytes.Buffer
	options := &corev1.PodExecOptions{Container: container, Command: command, Stdout: true, Stderr: true}
	url := c.podRequest(pod, "exec").VersionedParams(options, scheme.ParameterCodec).URL()
	stream := func(executor remotecommand.Executor, err error) error {
		if err != nil {
			return err
		}
		return executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: &stdout, Stderr: &stderr})
	}
	err := c.upgrades.try(
		func() error {
			return stream(remotecommand.NewWebSocketExecutor(c.Config, http.MethodGet, url.String()))
		},
		func() error { return stream(remotecommand.NewSPDYExecutor(c.Config, http.MethodPost, url)) },
	)
	switch {
	case err == nil:
		return stdout.Bytes(), nil
	case ctx.Err() != nil: // the buffers may still be written to
		return nil, fmt.Errorf("run %q in the pod %s: %w", command, pod.Name, ctx.Err())
	}
	complaint := bytes.TrimSpace(slices.Concat(stderr.Bytes(), stdout.Bytes()))
	return stdout.Bytes(), fmt.Errorf("run %q in the pod %s: %w: %.500s", command, pod.Name, err, complaint)
}

func (c *Cluster) podRequest(pod *corev1.Pod, subresource string) *rest.Request {
	pods := c.Clientset.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods")
	return pods.Name(pod.Name).SubResource(subresource)
}
