package kube

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// dialLimit is how long a connection is tried for. Nothing of a request has been sent by then,
// so trying again cannot hide a fault of the server.
const dialLimit = 10 * time.Second

// ServiceClient returns a client whose requests all go to a ready pod behind a Service's port.
func (c *Cluster) ServiceClient(namespace, name string, port int32) *http.Client {
	return tunnelClient("the Service "+name, func(ctx context.Context) (net.Conn, error) {
		var service corev1.Service
		if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &service); err != nil {
			return nil, err
		}
		i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port })
		if i < 0 || len(service.Spec.Selector) == 0 {
			return nil, Final(fmt.Errorf("it has no port %d that leads to pods", port))
		}
		pods, err := c.Pods(ctx, namespace, labels.SelectorFromSet(service.Spec.Selector))
		if err != nil {
			return nil, err
		}
		ready := ReadyOnly(pods)
		if len(ready) == 0 {
			return nil, fmt.Errorf("%s", Describe(pods...))
		}
		return c.dial(ctx, &ready[0], service.Spec.Ports[i].TargetPort)
	})
}

// PodClient returns a client whose requests all go to one port of one pod.
func (c *Cluster) PodClient(pod *corev1.Pod, port intstr.IntOrString) *http.Client {
	return tunnelClient("the pod "+pod.Name, func(ctx context.Context) (net.Conn, error) { return c.dial(ctx, pod, port) })
}

// tunnelClient gives each request a port-forward of its own, so one that drops harms no later request.
func tunnelClient(target string, dial func(context.Context) (net.Conn, error)) *http.Client {
	return &http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (conn net.Conn, err error) {
			err = Await(untraced{ctx}, "a connection to "+target, dialLimit, func(ctx context.Context) (err error) {
				conn, err = dial(ctx)
				return err
			})
			return conn, err
		},
	}}
}

// untraced hides a request's trace from the calls to the API server that open its port-forward. The trace would
// take their connections for the request's own, and hear of them on another goroutine.
type untraced struct{ context.Context }

func (c untraced) Value(key any) any {
	value := c.Context.Value(key)
	if _, isTrace := value.(*httptrace.ClientTrace); isTrace {
		return nil
	}
	return value
}

func (c *Cluster) dial(ctx context.Context, pod *corev1.Pod, port intstr.IntOrString) (net.Conn, error) {
	number, err := portNumber(pod, port)
	if err != nil {
		return nil, Final(err)
	}
	if c.Node != nil {
		return c.Node.Dial(ctx, pod, number)
	}
	tunnel, err := c.openTunnel(ctx, pod)
	if err != nil {
		return nil, err
	}
	open := func(kind string) (io.ReadWriteCloser, error) {
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, strconv.Itoa(number))
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		return tunnel.CreateStream(headers)
	}
	failures, err := open(corev1.StreamTypeError)
	if err != nil {
		tunnel.Close()
		return nil, err
	}
	data, err := open(corev1.StreamTypeData)
	if err != nil {
		tunnel.Close()
		return nil, err
	}
	return asConn(data, failures, tunnel.CloseChan(), tunnel.Close), nil
}

func portNumber(pod *corev1.Pod, port intstr.IntOrString) (int, error) {
	if port.Type == intstr.Int {
		return port.IntValue(), nil
	}
	for _, container := range pod.Spec.Containers {
		for _, candidate := range container.Ports {
			if candidate.Name == port.StrVal {
				return int(candidate.ContainerPort), nil
			}
		}
	}
	return 0, fmt.Errorf("the pod %s has no port named %q", pod.Name, port.StrVal)
}
