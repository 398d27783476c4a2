package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Mount is one of the runtime's own mounts, with the source of its volume.
type Mount struct {
	corev1.VolumeMount
	Source corev1.VolumeSource
}

// Mounts are those that the runtime adds to the engine.
func (m Spec) Mounts() (mounts []Mount) {
	for _, mount := range m.Runtime.Spec.Container.VolumeMounts {
		for _, volume := range m.Runtime.Spec.Volumes {
			if volume.Name == mount.Name {
				at := corev1.VolumeMount{
					Name: mount.Name, MountPath: mount.MountPath, SubPath: mount.SubPath, ReadOnly: mount.ReadOnly,
				}
				mounts = append(mounts, Mount{at, volume.DeepCopy().Source()})
			}
		}
	}
	return mounts
}

// HostPaths are all paths of the node that the runtime asks for, in hostMounts and in volumes.
func (m Spec) HostPaths() []string {
	paths := slices.Clone(m.HostMounts())
	for _, mount := range m.Mounts() {
		if host := mount.Source.HostPath; host != nil {
			paths = append(paths, host.Path)
		}
	}
	return paths
}

// addMounts gives the engine the runtime's own mounts. One at a path that is in use takes the other's place.
func (m Spec) addMounts(pod *corev1.PodSpec, engine *corev1.Container) {
	for _, mount := range m.Mounts() {
		name := "own-" + mount.Name
		if !slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == name }) {
			pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: mount.Source})
		}
		others := slices.DeleteFunc(engine.VolumeMounts, func(old corev1.VolumeMount) bool {
			return old.MountPath == mount.MountPath
		})
		engine.VolumeMounts = append(others, corev1.VolumeMount{
			Name: name, MountPath: mount.MountPath, SubPath: mount.SubPath, ReadOnly: mount.ReadOnly,
		})
	}
}
