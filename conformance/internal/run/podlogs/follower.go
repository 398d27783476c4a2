// Package podlogs saves the logs of pods while they run: scale-to-zero deletes the pods that matter.
//
// Each container gets evidence/logs/ROLE/POD/CONTAINER.log, with the kubelet's time before every line. A container
// that restarts goes on in the same file.
package podlogs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/assay-project/assay/conformance/internal/harness/evidence"
)

// flushTimeout bounds the last reads of Stop.
const flushTimeout = 10 * time.Second

// Target selects logs.
type Target struct {
	// Role names the folder below evidence/logs.
	Role string
	// Namespace is empty for all namespaces.
	Namespace string
	// Selector is a label selector; empty selects every pod.
	Selector string
	// Containers limits the containers by name; empty means all, init containers included.
	Containers []string
	// Since leaves out older lines, for pods that were there before the run.
	Since time.Time
	// Foreign, if set, picks the lines that concern other teams. They are left out, and the file says how many.
	Foreign func(line []byte) bool
}

// Follower follows the logs of one Target.
type Follower struct {
	client typedcorev1.CoreV1Interface
	folder *evidence.Folder
	target Target

	stopWatch, stopStreams context.CancelFunc
	watchDone              chan struct{}
	streaming              context.Context
	running                sync.WaitGroup

	mu         sync.Mutex // guards the fields below
	containers map[containerKey]*container
	paths      []string
	errs       []error
}

type containerKey struct {
	pod  types.UID
	name string
}

// Follow starts to follow every pod that matches target, now or later. It fails if it cannot list them.
// Only Stop ends the following, so that an interrupted run keeps its last lines; ctx bounds this call alone.
func Follow(
	ctx context.Context, client kubernetes.Interface, folder *evidence.Folder, target Target,
) (*Follower, error) {
	f := &Follower{
		client: client.CoreV1(), folder: folder, target: target,
		watchDone: make(chan struct{}), containers: map[containerKey]*container{},
	}
	pods := f.client.Pods(target.Namespace)
	if _, err := pods.List(ctx, metav1.ListOptions{LabelSelector: target.Selector, Limit: 1}); err != nil {
		return nil, fmt.Errorf("listing the %s pods for their logs: %w", target.Role, err)
	}
	f.streaming, f.stopStreams = context.WithCancel(context.WithoutCancel(ctx))
	var watching context.Context
	watching, f.stopWatch = context.WithCancel(f.streaming)

	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &corev1.Pod{},
		ListerWatcher: cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				options.LabelSelector = target.Selector
				return pods.List(ctx, options)
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				options.LabelSelector = target.Selector
				return pods.Watch(ctx, options)
			},
		}, client),
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(pod any) { f.observe(pod.(*corev1.Pod), false) },
			UpdateFunc: func(_, pod any) { f.observe(pod.(*corev1.Pod), false) },
			DeleteFunc: func(last any) {
				if missed, ok := last.(cache.DeletedFinalStateUnknown); ok {
					last = missed.Obj
				}
				if pod, ok := last.(*corev1.Pod); ok {
					f.observe(pod, true)
				}
			},
		},
	})
	go func() {
		defer close(f.watchDone)
		informer.RunWithContext(watching)
	}()
	return f, nil
}

// Stop reads what each container has logged until now and closes its file. Call it before the pods are removed.
// The error is about files that could not be written; a log that could not be read says so in its own file.
func (f *Follower) Stop() error {
	f.stopWatch()
	<-f.watchDone
	// The watch may not have delivered the newest pods yet. If this fails, the files of the known ones say why.
	ctx, cancel := context.WithTimeout(f.streaming, flushTimeout)
	defer cancel()
	if pods, err := f.client.Pods(f.target.Namespace).List(ctx,
		metav1.ListOptions{LabelSelector: f.target.Selector}); err == nil {
		for i := range pods.Items {
			f.observe(&pods.Items[i], false)
		}
	}
	f.stopStreams()
	f.running.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	return errors.Join(f.errs...)
}

func (f *Follower) observe(pod *corev1.Pod, deleted bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if only := f.target.Containers; len(only) > 0 && !slices.Contains(only, status.Name) {
			continue
		}
		now := state{
			running: status.State.Running != nil, restarted: status.LastTerminationState.Terminated != nil, deleted: deleted,
		}
		key := containerKey{pod.UID, status.Name}
		if c, known := f.containers[key]; known {
			c.update(now)
		} else if now.running || now.restarted || ranAndEnded(status) {
			f.start(key, pod, now)
		}
	}
}

// ranAndEnded is false for a container that never existed, which the kubelet marks terminated when its pod is deleted.
func ranAndEnded(status corev1.ContainerStatus) bool {
	ended := status.State.Terminated
	return ended != nil && ended.ContainerID != ""
}

// start needs f.mu held.
func (f *Follower) start(key containerKey, pod *corev1.Pod, now state) {
	name := evidence.Name("logs", f.target.Role, pod.Name, key.name+".log")
	if slices.Contains(f.paths, f.folder.Path(name)) {
		name = evidence.Name("logs", f.target.Role, pod.Name+"-"+string(pod.UID), key.name+".log")
	}
	out, err := f.folder.Stream(name)
	if err != nil {
		f.errs = append(f.errs, err)
		return
	}
	c := &container{
		pods: f.client.Pods(pod.Namespace), pod: pod.Name, name: key.name, out: out,
		log:     splicer{out: out, since: f.target.Since, foreign: f.target.Foreign},
		changed: make(chan struct{}, 1), state: now,
	}
	f.containers[key], f.paths = c, append(f.paths, out.Path())
	f.running.Go(func() {
		err := c.follow(f.streaming)
		f.mu.Lock()
		defer f.mu.Unlock()
		f.errs = append(f.errs, err)
	})
}
