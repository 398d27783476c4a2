package render

import (
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/internal/launch"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

const (
	prewarmContainer = "prewarm"
	registryVolume   = "registry"
	registryDir      = "/var/run/assay/registry"
)

// The default download commands take the model and the revision as arguments, never as part of the program.
var hubClients = map[sourceKind]string{
	sourceHuggingFace: huggingFaceDownload,
	sourceModelScope: "import sys; from modelscope import snapshot_download; " +
		"snapshot_download(sys.argv[1], **({'revision': sys.argv[2]} if sys.argv[2] else {}))",
}

// huggingFaceDownload checks its own result. While the hub is unreachable, snapshot_download succeeds with whatever
// an earlier attempt left, however little. A runtime that sets HF_HUB_OFFLINE vouches for its cache itself.
const huggingFaceDownload = `import os, sys
from huggingface_hub import constants, model_info, snapshot_download
model, revision = sys.argv[1], sys.argv[2] or None
folder = snapshot_download(model, revision=revision)
files = [] if constants.HF_HUB_OFFLINE else model_info(model, revision=revision).siblings
missing = [file.rfilename for file in files if not os.path.exists(os.path.join(folder, file.rfilename))]
sys.exit(f"the download is incomplete: it lacks {missing}" if missing else 0)
`

// prewarms is always true for an oci:// model in a claim: the engine cannot fetch it, and a Job spares the backend
// from holding a device meanwhile.
func (p *plan) prewarms() bool {
	if p.source.kind == sourcePVC || p.spec.Cache.Strategy == v1alpha1.CacheNone {
		return false
	}
	return p.spec.Cache.Prewarm || (p.source.kind == sourceOCI && p.cacheIsClaim())
}

func (p *plan) prewarmJob() *batchv1.Job {
	if !p.prewarms() {
		return nil
	}
	var pod corev1.PodSpec
	if p.source.kind == sourceOCI {
		pod = p.podWithCache(corev1.Container{})
		pod.Containers[0] = p.stageContainer()
		pod.Containers[0].Name = prewarmContainer
		pod.Volumes = append(pod.Volumes, p.stageVolumes()...)
	} else {
		pod = p.podWithCache(p.downloadContainer())
		p.mountVolumes(&pod, p.downloadVolumes())
	}
	pod.RestartPolicy = corev1.RestartPolicyNever

	name := suffixed(v1alpha1.PrewarmName(p.name), string(p.source.kind), p.source.location,
		p.spec.Model.Source.Revision, strconv.FormatBool(p.cacheIsClaim()))
	labels := p.podLabels(label.Prewarm, map[string]string{v1alpha1.LabelService: p.name, v1alpha1.LabelPrewarm: p.name})
	return &batchv1.Job{
		TypeMeta:   kind("batch/v1", "Job"),
		ObjectMeta: p.meta(name, label.Prewarm),
		Spec: batchv1.JobSpec{
			BackoffLimit: new(int32(2)),
			Template:     corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: pod},
		},
	}
}

func (p *plan) downloadContainer() corev1.Container {
	command := p.fetchCommand
	if len(command) == 0 {
		command = []string{"python3", "-c", hubClients[p.source.kind], p.source.location, p.spec.Model.Source.Revision}
	}
	return corev1.Container{
		Name:                     prewarmContainer,
		Image:                    p.runtime.Container.Image,
		Command:                  command,
		Env:                      withEnv(withEnv(p.hubEnv(), noGPUs), noTorchBackends),
		SecurityContext:          p.downloadSecurityContext(),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
}

// stageContainer unpacks an oci:// model into the cache, and does nothing if it is there.
func (p *plan) stageContainer() corev1.Container {
	container := corev1.Container{
		Name:                     "stage",
		Image:                    p.images.Operator,
		Args:                     []string{"stage", p.source.location, p.source.path},
		Env:                      []corev1.EnvVar{noGPUs},
		VolumeMounts:             []corev1.VolumeMount{{Name: cacheVolume, MountPath: cacheDir}},
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		SecurityContext:          launch.Restricted(),
	}
	if p.spec.Cache.Strategy == v1alpha1.CacheHostPath { // kubelet makes the folder for root
		container.SecurityContext.RunAsUser, container.SecurityContext.RunAsNonRoot = new(int64(0)), new(false)
	}
	if p.spec.Model.Source.SecretRef != nil {
		container.Env = append(container.Env, corev1.EnvVar{Name: "DOCKER_CONFIG", Value: registryDir})
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{
			Name: registryVolume, MountPath: registryDir, ReadOnly: true,
		})
	}
	return container
}

func (p *plan) stageVolumes() []corev1.Volume {
	secret := p.spec.Model.Source.SecretRef
	if secret == nil {
		return nil
	}
	return []corev1.Volume{{Name: registryVolume, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
		SecretName: secret.Name,
		Items:      []corev1.KeyToPath{{Key: corev1.DockerConfigJsonKey, Path: "config.json"}},
	}}}}
}
