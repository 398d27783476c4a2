package workload

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// ModelsDir is where the API says that the claim of a pvc:// model is mounted.
const ModelsDir = "/models"

const (
	weightsVolume  = "weights"
	registryVolume = "registry"
	registryDir    = "/var/run/assay/registry"
)

// WeightsClaim names the claim of a pvc:// model. It is empty for any other.
func (m Spec) WeightsClaim() string {
	rest, isClaim := strings.CutPrefix(m.Service.Spec.Model.Source.URI, "pvc://")
	if !isClaim {
		return ""
	}
	claim, _, _ := strings.Cut(rest, "/")
	return claim
}

// WeightsImage is the reference of an oci:// model. It is empty for any other.
func (m Spec) WeightsImage() string {
	reference, isImage := strings.CutPrefix(m.Service.Spec.Model.Source.URI, "oci://")
	if !isImage {
		return ""
	}
	return reference
}

// MountWeights gives a pod's first container the claim of a pvc:// model.
func (m Spec) MountWeights(pod *corev1.PodSpec, readOnly bool) {
	claim := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: m.WeightsClaim(), ReadOnly: readOnly}
	volume := corev1.Volume{Name: weightsVolume, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: claim}}
	pod.Volumes = append(pod.Volumes, volume)
	mount := corev1.VolumeMount{Name: weightsVolume, MountPath: ModelsDir, ReadOnly: readOnly}
	pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, mount)
}

// AddWeights gives a pod from PlainPod a model that its engine cannot fetch itself, at the path where a backend has it.
// An oci:// model is unpacked by stagerImage, which is that of Assay's operator.
func (m Spec) AddWeights(pod *corev1.Pod, stagerImage string) {
	switch {
	case m.WeightsClaim() != "":
		m.MountWeights(&pod.Spec, true)
	case m.WeightsImage() != "":
		m.addStager(&pod.Spec, stagerImage)
	}
}

func (m Spec) addStager(pod *corev1.PodSpec, image string) {
	cache, _ := MountAt(pod, &pod.Containers[0], CacheDir)
	stager := corev1.Container{
		Name: "stage", Image: image, Args: []string{"stage", m.WeightsImage(), m.ModelPath()},
		VolumeMounts: []corev1.VolumeMount{cache},
	}
	if secret := m.Service.Spec.Model.Source.SecretRef; secret != nil {
		login := &corev1.SecretVolumeSource{
			SecretName: secret.Name, Items: []corev1.KeyToPath{{Key: corev1.DockerConfigJsonKey, Path: "config.json"}},
		}
		volume := corev1.Volume{Name: registryVolume, VolumeSource: corev1.VolumeSource{Secret: login}}
		pod.Volumes = append(pod.Volumes, volume)
		mount := corev1.VolumeMount{Name: registryVolume, MountPath: registryDir, ReadOnly: true}
		stager.VolumeMounts = append(stager.VolumeMounts, mount)
		stager.Env = []corev1.EnvVar{{Name: "DOCKER_CONFIG", Value: registryDir}}
	}
	pod.InitContainers = slices.Insert(pod.InitContainers, 0, stager)
}
