apiVersion: v1
items:
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      serving.noctaya.io/rendered: 378a0b8a74bf7c43
      volume.beta.kubernetes.io/storage-provisioner: kubernetes.io/host-path
      volume.kubernetes.io/storage-provisioner: kubernetes.io/host-path
    creationTimestamp: "2026-12-26T10:05:39Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app.kubernetes.io/component: cache
      app.kubernetes.io/instance: model
      app.kubernetes.io/managed-by: assay-operator
    name: model-cache
    namespace: assay-4uahgss6
    ownerReferences:
    - apiVersion: serving.noctaya.io/v1alpha1
      blockOwnerDeletion: false
      controller: true
      kind: LLMService
      name: model
      uid: 6e73529b-defa-4135-8e82-3b5350bdbda5
    resourceVersion: "441"
    uid: 5c8735c5-1e6a-4c35-a24e-074bd658be90
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 64Mi
    storageClassName: lab
    volumeMode: Filesystem
    volumeName: pvc-5c8735c5-1e6a-4c35-a24e-074bd658be90
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 64Mi
    phase: Bound
kind: PersistentVolumeClaimList
metadata:
  resourceVersion: "1513"
