package fake

import (
	"context"
	"time"

	"google.golang.org/grpc/test/bufconn"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// period is how often the scheduler and the autoscaler look.
const period = 250 * time.Millisecond

// container is the first container of a pod, which is the only one that runs.
type container struct {
	*Cluster
	// pod is as it was created.
	pod *corev1.Pod
	// deleted ends when the pod is deleted, or the test ends.
	deleted     context.Context
	markDeleted context.CancelFunc

	started bool
	devices []string
	// listener is nil until an engine has loaded its model.
	listener *bufconn.Listener
}

func (c *container) spec() *corev1.Container { return &c.pod.Spec.Containers[0] }

// live does for one pod what the scheduler and kubelet would, from its creation until it is gone.
func (c *container) live() {
	if c.schedule() && c.pull() {
		c.run()
	}
	<-c.deleted.Done()

	c.mu.Lock()
	defer c.mu.Unlock()
	c.plugin.release(c.devices, c.listener != nil)
	node := c.node.DeepCopy()
	node.Status = c.plugin.advertised()
	c.must(c.Status().Patch(c.t.Context(), node, client.Merge))
	c.patch(`{"metadata": {"finalizers": null}}`)
}

// schedule waits until the pod fits the node. It is false if the pod was deleted first.
func (c *container) schedule() bool {
	refusal := corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: "it fits no node"}
	for !c.place() {
		c.report(corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{refusal}})
		if !sleep(c.deleted, period) {
			return false
		}
	}
	return true
}

func (c *container) place() (placed bool) {
	if !labels.SelectorFromSet(c.pod.Spec.NodeSelector).Matches(labels.Set(c.node.Labels)) {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.devices, placed = c.plugin.take(int(c.spec().Resources.Limits.Name(c.plugin.resource, "").Value()))
	if placed {
		c.patch(`{"spec": {"nodeName": "` + c.node.Name + `"}}`)
	}
	return placed
}

// pull takes a second, as a real start does. It is false if there is no such image, or the pod was deleted first.
func (c *container) pull() bool {
	if c.spec().Image == Image {
		return sleep(c.deleted, time.Second)
	}
	waiting := &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: "there is only the image " + Image}
	c.report(c.status(corev1.PodPending, corev1.ContainerState{Waiting: waiting}))
	return false
}

// run returns when the container's program has ended. It is never started again.
func (c *container) run() {
	signalled, signal := context.WithCancel(c.t.Context())
	defer signal()
	c.running.Go(func() {
		<-c.deleted.Done()
		c.event("Killing")
		if hooks := c.spec().Lifecycle; hooks != nil { // the only hook that the fake has is a sleep before the stop
			sleep(signalled, time.Duration(hooks.PreStop.Sleep.Seconds)*time.Second)
		}
		signal()
	})
	c.locked(func() { c.started = true })
	running := c.status(corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})
	c.report(running)
	c.event("Started")
	err := c.program(signalled, func() {
		running.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		c.report(running)
	})
	c.locked(func() { c.started = false })
	phase, ended := corev1.PodSucceeded, &corev1.ContainerStateTerminated{}
	if err != nil {
		phase, ended = corev1.PodFailed, &corev1.ContainerStateTerminated{ExitCode: 1, Reason: err.Error()}
	}
	c.report(c.status(phase, corev1.ContainerState{Terminated: ended}))
}

// status is that of a pod which has been placed, and names its devices.
func (c *container) status(phase corev1.PodPhase, state corev1.ContainerState) corev1.PodStatus {
	held := corev1.ResourceStatus{Name: c.plugin.resource}
	for _, id := range c.devices {
		held.Resources = append(held.Resources, corev1.ResourceHealth{ResourceID: corev1.ResourceID(id)})
	}
	return corev1.PodStatus{Phase: phase, ContainerStatuses: []corev1.ContainerStatus{{
		Name: c.spec().Name, State: state, AllocatedResourcesStatus: []corev1.ResourceStatus{held},
	}}}
}

func (c *container) patch(change string) {
	c.must(c.Patch(c.t.Context(), c.pod.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(change))))
}

func (c *container) report(status corev1.PodStatus) {
	c.mu.Lock()
	defer c.mu.Unlock()
	pod := &corev1.Pod{}
	c.must(c.Get(c.t.Context(), client.ObjectKeyFromObject(c.pod), pod))
	pod.Status = status
	c.must(c.Status().Update(c.t.Context(), pod))
}

func (c *container) event(reason string) {
	c.must(c.Create(c.t.Context(), &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: c.pod.Namespace, GenerateName: c.pod.Name + "."},
		InvolvedObject: corev1.ObjectReference{UID: c.pod.UID, FieldPath: "spec.containers{" + c.spec().Name + "}"},
		Reason:         reason,
	}))
}

func (c *Cluster) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

// sleep is false if ctx ended first.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
