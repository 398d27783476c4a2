apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
featureGates:
  KubeletInUserNamespace: true
  ResourceHealthStatus: true # device IDs in pod status
authentication:
  x509:
    clientCAFile: /etc/kubernetes/pki/ca.crt
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
clusterDNS: [{{.NodeIP}}]
clusterDomain: cluster.local
resolvConf: ""
volumePluginDir: /run/flexvolume
serializeImagePulls: false
nodeStatusUpdateFrequency: 2s
# The host's cgroups, swap and disks are not the lab's to manage.
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 0
localStorageCapacityIsolation: false
imageGCHighThresholdPercent: 100
evictionHard:
  memory.available: 0%
  nodefs.available: 0%
  imagefs.available: 0%
