apiVersion: autoscaling/v2
items:
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    annotations:
      serving.noctaya.io/rendered: 41c7c499ea29fd3e
    creationTimestamp: "2026-12-26T10:05:40Z"
    labels:
      app.kubernetes.io/component: backend
      app.kubernetes.io/instance: model
      app.kubernetes.io/managed-by: assay-operator
      app.kubernetes.io/name: keda-hpa-model
      app.kubernetes.io/part-of: model
      app.kubernetes.io/version: 2.20.2
      scaledobject.keda.sh/name: model
    name: keda-hpa-model
    namespace: assay-4uahgss6
    ownerReferences:
    - apiVersion: keda.sh/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: ScaledObject
      name: model
      uid: 64cd43d3-b1c4-4857-992e-99475951700d
    resourceVersion: "1338"
    uid: 9a8e1693-32eb-40f8-a22e-879af3023f76
  spec:
    behavior:
      scaleDown:
        policies:
        - periodSeconds: 15
          type: Percent
          value: 100
        selectPolicy: Max
        stabilizationWindowSeconds: 5
      scaleUp:
        policies:
        - periodSeconds: 15
          type: Pods
          value: 4
        - periodSeconds: 15
          type: Percent
          value: 100
        selectPolicy: Max
        stabilizationWindowSeconds: 0
    maxReplicas: 2
    metrics:
    - external:
        metric:
          name: s0-demand
          selector:
            matchLabels:
              scaledobject.keda.sh/name: model
        target:
          averageValue: "2"
          type: AverageValue
      type: External
    minReplicas: 1
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: model
  status:
    conditions:
    - lastTransitionTime: "2026-12-26T10:05:42Z"
      message: the HPA controller was able to get the target's current scale
      reason: SucceededGetScale
      status: "True"
      type: AbleToScale
    - lastTransitionTime: "2026-12-26T10:06:46Z"
      message: scaling is disabled since the replica count of the target is zero
      reason: ScalingDisabled
      status: "False"
      type: ScalingActive
    - lastTransitionTime: "2026-12-26T10:05:46Z"
      message: the desired count is within the acceptable range
      reason: DesiredWithinRange
      status: "False"
      type: ScalingLimited
    currentMetrics: null
    desiredReplicas: 0
    lastScaleTime: "2026-12-26T10:06:22Z"
kind: HorizontalPodAutoscalerList
metadata:
  resourceVersion: "1513"
