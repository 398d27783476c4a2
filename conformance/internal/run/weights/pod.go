package weights

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/internal/modelfiles"
)

const (
	// startLimit covers making a volume, attaching it and pulling a small image.
	startLimit   = 5 * time.Minute
	removalLimit = 5 * time.Minute
	// Each request has requestLimit, and a second more for each leastSpeed bytes of its file.
	requestLimit = time.Minute
	leastSpeed   = 256 << 10
	attempts     = 3
)

type access bool

const readOnly, writable access = true, false

// withPod starts a pod that mounts the claim, calls use, and returns when the pod is gone again.
func (d Destination) withPod(
	ctx context.Context, mode access, use func(remote) (modelfiles.Listing, error),
) (modelfiles.Listing, error) {
	pod := d.pod(mode)
	err := d.Cluster.Create(ctx, pod)
	if apierrors.IsForbidden(err) {
		// A cluster that forbids root chooses the user itself.
		pod.Spec.Containers[0].SecurityContext.RunAsUser = nil
		err = d.Cluster.Create(ctx, pod)
	}
	if err != nil {
		return nil, err
	}
	files := modelfiles.Client{
		HTTP: d.Cluster.PodClient(pod.DeepCopy(), intstr.FromInt32(modelfiles.Port)), BaseURL: "http://localhost",
	}
	err = kube.Await(ctx, "a pod to mount the weights' claim", startLimit, kube.All(d.runs(pod), files.Ping))
	if err != nil {
		return nil, err // the pod goes with the namespace
	}
	listing, err := use(remote{files, d.Spec.ModelPath()})
	if err != nil {
		return nil, err
	}
	return listing, d.remove(ctx, pod)
}

// pod is placed like the engine, though it takes no device: a new volume may be bound to the node of its first pod.
func (d Destination) pod(mode access) *corev1.Pod {
	m := d.Spec
	args := []string{"weights", m.ModelPath()}
	if mode == writable {
		args = append(args, "--writable")
	}
	tolerations := m.Tolerations()
	if m.Resource() != "" {
		// Some clusters add this toleration by themselves, but only to pods that ask for the resource.
		tolerations = append(tolerations, corev1.Toleration{Key: string(m.Resource()), Operator: corev1.TolerationOpExists})
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: d.Namespace.Name, GenerateName: "weights-"},
		Spec: corev1.PodSpec{
			NodeSelector: m.NodeSelector(), Tolerations: tolerations, Affinity: onAnyOf(d.Nodes),
			ImagePullSecrets: m.PullSecrets(), RestartPolicy: corev1.RestartPolicyNever,
			EnableServiceLinks: new(false), AutomountServiceAccountToken: new(false),
			TerminationGracePeriodSeconds: new(int64(2)),
			Containers: []corev1.Container{{
				Name: "weights", Image: d.Image, Args: args,
				TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
				// A new volume belongs to root, and so do the files of most downloads. To ask for a group instead
				// would have kubelet change the files on a user's volume.
				SecurityContext: &corev1.SecurityContext{RunAsUser: new(int64(0)), AllowPrivilegeEscalation: new(false)},
			}},
		},
	}
	m.MountWeights(&pod.Spec, mode == readOnly)
	return pod
}

// onAnyOf is nil if there are no nodes to choose from.
func onAnyOf(nodes []string) *corev1.Affinity {
	if len(nodes) == 0 {
		return nil
	}
	// A term can name only one node.
	var selector corev1.NodeSelector
	for _, node := range nodes {
		only := workload.OnlyOn(node).NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		selector.NodeSelectorTerms = append(selector.NodeSelectorTerms, only.NodeSelectorTerms...)
	}
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &selector}}
}

func (d Destination) runs(pod *corev1.Pod) kube.Condition {
	return func(ctx context.Context) error {
		if err := d.Cluster.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
		switch {
		case kube.Finished(*pod):
			return kube.Final(fmt.Errorf("%s; its image %s must be Assay's operator of this version, "+
				"which -operator-image names", kube.Describe(*pod), d.Image))
		case pod.Status.Phase != corev1.PodRunning:
			return errors.New(kube.Describe(*pod))
		}
		return nil
	}
}

func (d Destination) remove(ctx context.Context, pod *corev1.Pod) error {
	return kube.Await(ctx, "the pod "+pod.Name+" to go", removalLimit, func(ctx context.Context) error {
		err := d.Cluster.Delete(ctx, pod)
		if apierrors.IsNotFound(err) {
			return nil
		}
		return cmp.Or(err, errors.New("it is still terminating"))
	})
}

// remote is the model's folder in the pod.
type remote struct {
	client modelfiles.Client
	dir    string
}

// list has the pod read every file.
func (r remote) list(ctx context.Context) (files modelfiles.Listing, err error) {
	err = retry(ctx, 0, func(ctx context.Context) (err error) {
		files, err = r.client.Scan(ctx)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("expected a model at %s on the claim, but: %w", r.dir, err)
	}
	for i, file := range files {
		err := retry(ctx, file.Size, func(ctx context.Context) (err error) {
			files[i].SHA256, err = r.client.Digest(ctx, file.Path)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("read %s on the claim: %w", file.Path, err)
		}
	}
	return files, nil
}

func (r remote) put(ctx context.Context, folder fs.FS, file modelfiles.File) error {
	err := retry(ctx, file.Size, func(ctx context.Context) error { return r.client.Put(ctx, folder, file.Path) })
	if err != nil {
		return fmt.Errorf("copy %s to the claim: %w", file.Path, err)
	}
	return nil
}

// retry repeats a request about a file of that size if its port-forward drops or stalls.
func retry(ctx context.Context, size int64, request func(context.Context) error) (err error) {
	for range attempts {
		limited, cancel := context.WithTimeout(ctx, requestLimit+time.Duration(size/leastSpeed)*time.Second)
		err = request(limited)
		cancel()
		if err == nil || ctx.Err() != nil || errors.As(err, new(modelfiles.RefusedError)) {
			break
		}
	}
	return err
}
