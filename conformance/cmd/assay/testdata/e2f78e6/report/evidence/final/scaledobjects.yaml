apiVersion: keda.sh/v1alpha1
items:
- apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata:
    annotations:
      serving.noctaya.io/rendered: 41c7c499ea29fd3e
    creationTimestamp: "2026-12-26T10:05:39Z"
    finalizers:
    - finalizer.keda.sh
    generation: 1
    labels:
      app.kubernetes.io/component: backend
      app.kubernetes.io/instance: model
      app.kubernetes.io/managed-by: assay-operator
      scaledobject.keda.sh/name: model
    name: model
    namespace: assay-4uahgss6
    ownerReferences:
    - apiVersion: serving.noctaya.io/v1alpha1
      blockOwnerDeletion: false
      controller: true
      kind: LLMService
      name: model
      uid: 6e73529b-defa-4135-8e82-3b5350bdbda5
    resourceVersion: "1344"
    uid: 64cd43d3-b1c4-4857-992e-99475951700d
  spec:
    advanced:
      horizontalPodAutoscalerConfig:
        behavior:
          scaleDown:
            stabilizationWindowSeconds: 5
      scalingModifiers: {}
    cooldownPeriod: 5
    maxReplicaCount: 2
    minReplicaCount: 0
    pollingInterval: 1
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: model
    triggers:
    - metadata:
        scalerAddress: model-scaler.assay-4uahgss6.svc:9090
      type: external-push
  status:
    authenticationsTypes: ""
    conditions:
    - message: ScaledObject is defined correctly and is ready for scaling
      reason: ScaledObjectReady
      status: "True"
      type: Ready
    - message: Scaling is not performed because triggers are not active
      reason: ScalerNotActive
      status: "False"
      type: Active
    - message: No fallbacks are active on this scaled object
      reason: NoFallbackFound
      status: "False"
      type: Fallback
    - message: pause annotation removed for ScaledObject
      reason: ScaledObjectUnpaused
      status: "False"
      type: Paused
    - message: scaling is disabled since the replica count of the target is zero
      reason: ScalingDisabled
      status: "True"
      type: HPAActive
    externalMetricNames:
    - s0-demand
    hpaName: keda-hpa-model
    lastActiveTime: "2026-12-26T10:06:41Z"
    originalReplicaCount: 0
    scaleTargetGVKR:
      group: apps
      kind: Deployment
      resource: deployments
      version: v1
    scaleTargetKind: apps/v1.Deployment
    triggersActivity:
      s0-demand:
        isActive: false
    triggersTypes: external-push
kind: ScaledObjectList
metadata:
  continue: ""
  resourceVersion: "1513"
