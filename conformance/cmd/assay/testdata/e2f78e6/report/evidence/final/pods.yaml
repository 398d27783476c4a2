apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-26T10:06:45Z"
    deletionGracePeriodSeconds: 70
    deletionTimestamp: "2026-12-26T10:08:21Z"
    generateName: broken-gateway-79c44d84f-
    generation: 2
    labels:
      app.kubernetes.io/component: gateway
      app.kubernetes.io/instance: broken
      app.kubernetes.io/managed-by: assay-operator
      pod-template-hash: 79c44d84f
      serving.noctaya.io/gateway: broken
    name: broken-gateway-79c44d84f-s869l
    namespace: assay-4uahgss6
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: broken-gateway-79c44d84f
      uid: a21f7917-46f7-41b8-a60b-ff4c5d6ce692
    resourceVersion: "1512"
    uid: ab8e74e8-73a9-49e1-931c-984d532368be
  spec:
    automountServiceAccountToken: true
    containers:
    - args:
      - serve
      - --client-service=broken
      - --backend-service=broken-backend
      - --health-path=/health
      - --max-queue=100
      - --target=2
      - --cold-mode=keepalive
      - --heartbeat-interval=1s
      - --activation-timeout=15s
      - --drain-timeout=30s
      - --model=broken
      - --drain-port=15990
      env:
      - name: POD_NAME
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: metadata.name
      - name: POD_NAMESPACE
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: metadata.namespace
      image: localhost:5000/assay/gateway:lab@sha256:0e9bfea13567559a2e900bfa35df4793442b3ac1764d89f33f557faa44ffcfa4
      imagePullPolicy: IfNotPresent
      livenessProbe:
        failureThreshold: 6
        httpGet:
          path: /healthz
          port: 8080
          scheme: HTTP
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 3
      name: gateway
      ports:
      - containerPort: 8080
        name: http
        protocol: TCP
      - containerPort: 9090
        name: grpc
        protocol: TCP
      - containerPort: 9091
        name: peer
        protocol: TCP
      readinessProbe:
        failureThreshold: 15
        httpGet:
          path: /readyz
          port: 8080
          scheme: HTTP
        periodSeconds: 1
        successThreshold: 1
        timeoutSeconds: 3
      resources: {}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-jw9jd
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: false
    nodeName: lab
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: broken-gateway
    serviceAccountName: broken-gateway
    terminationGracePeriodSeconds: 70
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-jw9jd
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:06:46Z"
      observedGeneration: 2
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:06:45Z"
      observedGeneration: 2
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:06:46Z"
      observedGeneration: 2
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:06:46Z"
      observedGeneration: 2
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:06:45Z"
      observedGeneration: 2
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://830e245144a0f3df2e284d8e3cc3d45998d356edf171fd8cb036954e21b1a49e
      image: sha256:7128eb7dc48d6f01f34fd0eb50939649b62de6c98c3d8a293508bc995d0a42d2
      imageID: localhost:5000/assay/gateway@sha256:0e9bfea13567559a2e900bfa35df4793442b3ac1764d89f33f557faa44ffcfa4
      lastState: {}
      name: gateway
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-26T10:06:45Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-jw9jd
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.200.0.1
    hostIPs:
    - ip: 10.200.0.1
    observedGeneration: 2
    phase: Running
    podIP: 10.244.0.19
    podIPs:
    - ip: 10.244.0.19
    qosClass: BestEffort
    startTime: "2026-12-26T10:06:45Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-26T10:05:44Z"
    generateName: cache-after-prewarm-
    generation: 1
    name: cache-after-prewarm-98zhp
    namespace: assay-4uahgss6
    resourceVersion: "593"
    uid: cb53bd5b-9f02-4062-a8cd-ef0b4cbe23f7
  spec:
    automountServiceAccountToken: false
    containers:
    - command:
      - /assay-stub
      - list-cache
      - /cache
      env:
      - name: NVIDIA_VISIBLE_DEVICES
        value: void
      image: localhost:5000/assay/stub:lab@sha256:42e51677a4f248d14f867333d74ee4268fb9a4a5bc644dd24895590d4a8b5fce
      imagePullPolicy: IfNotPresent
      name: list
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /cache
        name: cache
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: lab
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - key: huawei.com/Ascend910
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: cache
      persistentVolumeClaim:
        claimName: model-cache
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:46Z"
      observedGeneration: 1
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:44Z"
      observedGeneration: 1
      reason: PodCompleted
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:44Z"
      observedGeneration: 1
      reason: PodCompleted
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:44Z"
      observedGeneration: 1
      reason: PodCompleted
      status: "False"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:44Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://36d629c61c9ad8ee51c33cef786f42eb938ddbafd4f05e9eacb65743045da2d2
      image: sha256:668285479b8d4e13ee5e76f2e6db68a3e1d4052f5e5d5f94b30d68f8198a8c50
      imageID: localhost:5000/assay/stub@sha256:42e51677a4f248d14f867333d74ee4268fb9a4a5bc644dd24895590d4a8b5fce
      lastState: {}
      name: list
      ready: false
      resources: {}
      restartCount: 0
      started: false
      state:
        terminated:
          containerID: containerd://36d629c61c9ad8ee51c33cef786f42eb938ddbafd4f05e9eacb65743045da2d2
          exitCode: 0
          finishedAt: "2026-12-26T10:05:44Z"
          reason: Completed
          startedAt: "2026-12-26T10:05:44Z"
      volumeMounts:
      - mountPath: /cache
        name: cache
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.200.0.1
    hostIPs:
    - ip: 10.200.0.1
    observedGeneration: 1
    phase: Succeeded
    podIP: 10.244.0.9
    podIPs:
    - ip: 10.244.0.9
    qosClass: BestEffort
    startTime: "2026-12-26T10:05:44Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-26T10:06:40Z"
    generateName: cache-after-starts-
    generation: 1
    name: cache-after-starts-ftvfz
    namespace: assay-4uahgss6
    resourceVersion: "1126"
    uid: 73bd6c11-8cd6-4dc3-914f-be1f28605702
  spec:
    automountServiceAccountToken: false
    containers:
    - command:
      - /assay-stub
      - list-cache
      - /cache
      env:
      - name: NVIDIA_VISIBLE_DEVICES
        value: void
      image: localhost:5000/assay/stub:lab@sha256:42e51677a4f248d14f867333d74ee4268fb9a4a5bc644dd24895590d4a8b5fce
      imagePullPolicy: IfNotPresent
      name: list
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /cache
        name: cache
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: lab
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - key: huawei.com/Ascend910
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: cache
      persistentVolumeClaim:
        claimName: model-cache
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:06:42Z"
      observedGeneration: 1
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:06:40Z"
      observedGeneration: 1
      reason: PodCompleted
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:06:40Z"
      observedGeneration: 1
      reason: PodCompleted
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:06:40Z"
      observedGeneration: 1
      reason: PodCompleted
      status: "False"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:06:40Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://482bb9c48db2ff3367dd810d7f0cb4a77a505521cafc7aee56f884cf9e423498
      image: sha256:668285479b8d4e13ee5e76f2e6db68a3e1d4052f5e5d5f94b30d68f8198a8c50
      imageID: localhost:5000/assay/stub@sha256:42e51677a4f248d14f867333d74ee4268fb9a4a5bc644dd24895590d4a8b5fce
      lastState: {}
      name: list
      ready: false
      resources: {}
      restartCount: 0
      started: false
      state:
        terminated:
          containerID: containerd://482bb9c48db2ff3367dd810d7f0cb4a77a505521cafc7aee56f884cf9e423498
          exitCode: 0
          finishedAt: "2026-12-26T10:06:41Z"
          reason: Completed
          startedAt: "2026-12-26T10:06:41Z"
      volumeMounts:
      - mountPath: /cache
        name: cache
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.200.0.1
    hostIPs:
    - ip: 10.200.0.1
    observedGeneration: 1
    phase: Succeeded
    podIP: 10.244.0.16
    podIPs:
    - ip: 10.244.0.16
    qosClass: BestEffort
    startTime: "2026-12-26T10:06:40Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-26T10:05:39Z"
    generateName: model-gateway-7d55d6cf59-
    generation: 1
    labels:
      app.kubernetes.io/component: gateway
      app.kubernetes.io/instance: model
      app.kubernetes.io/managed-by: assay-operator
      pod-template-hash: 7d55d6cf59
      serving.noctaya.io/gateway: model
    name: model-gateway-7d55d6cf59-jxhdv
    namespace: assay-4uahgss6
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: model-gateway-7d55d6cf59
      uid: 1871cefe-b9ce-4c09-8b70-c305a214cec5
    resourceVersion: "501"
    uid: a8e4ea30-834e-4af9-a93d-43f663e6ccf1
  spec:
    automountServiceAccountToken: true
    containers:
    - args:
      - serve
      - --client-service=model
      - --backend-service=model-backend
      - --health-path=/health
      - --max-queue=100
      - --target=2
      - --cold-mode=keepalive
      - --heartbeat-interval=1s
      - --activation-timeout=1m0s
      - --drain-timeout=30s
      - --model=model
      - --drain-port=15990
      env:
      - name: POD_NAME
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: metadata.name
      - name: POD_NAMESPACE
        valueFrom:
          fieldRef:
            apiVersion: v1
            fieldPath: metadata.namespace
      image: localhost:5000/assay/gateway:lab@sha256:0e9bfea13567559a2e900bfa35df4793442b3ac1764d89f33f557faa44ffcfa4
      imagePullPolicy: IfNotPresent
      livenessProbe:
        failureThreshold: 6
        httpGet:
          path: /healthz
          port: 8080
          scheme: HTTP
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 3
      name: gateway
      ports:
      - containerPort: 8080
        name: http
        protocol: TCP
      - containerPort: 9090
        name: grpc
        protocol: TCP
      - containerPort: 9091
        name: peer
        protocol: TCP
      readinessProbe:
        failureThreshold: 15
        httpGet:
          path: /readyz
          port: 8080
          scheme: HTTP
        periodSeconds: 1
        successThreshold: 1
        timeoutSeconds: 3
      resources: {}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-d9p47
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: false
    nodeName: lab
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: model-gateway
    serviceAccountName: model-gateway
    terminationGracePeriodSeconds: 115
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-d9p47
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:40Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:39Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:40Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:40Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:39Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://59376653614fb7a9c894c0f659d2efe5c1b2450a64145db5a3a045feab0f2f9f
      image: sha256:7128eb7dc48d6f01f34fd0eb50939649b62de6c98c3d8a293508bc995d0a42d2
      imageID: localhost:5000/assay/gateway@sha256:0e9bfea13567559a2e900bfa35df4793442b3ac1764d89f33f557faa44ffcfa4
      lastState: {}
      name: gateway
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-26T10:05:39Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-d9p47
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.200.0.1
    hostIPs:
    - ip: 10.200.0.1
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.7
    podIPs:
    - ip: 10.244.0.7
    qosClass: BestEffort
    startTime: "2026-12-26T10:05:39Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-26T10:05:39Z"
    generateName: model-prewarm-73426b69-
    generation: 1
    labels:
      app.kubernetes.io/component: prewarm
      app.kubernetes.io/instance: model
      app.kubernetes.io/managed-by: assay-operator
      batch.kubernetes.io/controller-uid: 196318ed-4a32-48a8-b4b0-d2f7135c4ea1
      batch.kubernetes.io/job-name: model-prewarm-73426b69
      controller-uid: 196318ed-4a32-48a8-b4b0-d2f7135c4ea1
      job-name: model-prewarm-73426b69
      serving.noctaya.io/llmservice: model
      serving.noctaya.io/prewarm: model
    name: model-prewarm-73426b69-9gc4h
    namespace: assay-4uahgss6
    ownerReferences:
    - apiVersion: batch/v1
      blockOwnerDeletion: true
      controller: true
      kind: Job
      name: model-prewarm-73426b69
      uid: 196318ed-4a32-48a8-b4b0-d2f7135c4ea1
    resourceVersion: "535"
    uid: b4b592ba-c278-4a18-988e-723bcc10aaa5
  spec:
    affinity:
      podAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - podAffinityTerm:
            labelSelector:
              matchLabels:
                app.kubernetes.io/component: backend
                serving.noctaya.io/llmservice: model
            topologyKey: kubernetes.io/hostname
          weight: 100
    automountServiceAccountToken: false
    containers:
    - command:
      - /assay-stub
      - download
      - Qwen/Qwen2.5-0.5B-Instruct
      env:
      - name: HF_HOME
        value: /cache/huggingface
      - name: MODELSCOPE_CACHE
        value: /cache/modelscope
      - name: VLLM_USE_MODELSCOPE
        value: "true"
      - name: STUB_STARTUP_DELAY
        value: 1s
      - name: STUB_TOKEN_DELAY
        value: 20ms
      - name: STUB_TOKEN_COUNT
        value: "16"
      - name: STUB_ANSWERS
        value: '{"What is the capital of France? Answer in one word.":"Paris is the
          simulated answer."}'
      - name: NVIDIA_VISIBLE_DEVICES
        value: void
      image: localhost:5000/assay/stub:lab@sha256:42e51677a4f248d14f867333d74ee4268fb9a4a5bc644dd24895590d4a8b5fce
      imagePullPolicy: IfNotPresent
      name: prewarm
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
      - mountPath: /cache
        name: cache
    dnsPolicy: ClusterFirst
    enableServiceLinks: false
    nodeName: lab
    nodeSelector:
      accelerator: huawei-Ascend910
      assay.dev/simulated: "true"
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext:
      fsGroup: 65532
      fsGroupChangePolicy: OnRootMismatch
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - key: huawei.com/Ascend910
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: cache
      persistentVolumeClaim:
        claimName: model-cache
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:41Z"
      observedGeneration: 1
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:39Z"
      observedGeneration: 1
      reason: PodCompleted
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:39Z"
      observedGeneration: 1
      reason: PodCompleted
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:39Z"
      observedGeneration: 1
      reason: PodCompleted
      status: "False"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-26T10:05:39Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://5c8c5b237f0c6eada509467ddafaf320b1f5abd2c68e157322754d83f641cb24
      image: sha256:668285479b8d4e13ee5e76f2e6db68a3e1d4052f5e5d5f94b30d68f8198a8c50
      imageID: localhost:5000/assay/stub@sha256:42e51677a4f248d14f867333d74ee4268fb9a4a5bc644dd24895590d4a8b5fce
      lastState: {}
      name: prewarm
      ready: false
      resources: {}
      restartCount: 0
      started: false
      state:
        terminated:
          containerID: containerd://5c8c5b237f0c6eada509467ddafaf320b1f5abd2c68e157322754d83f641cb24
          exitCode: 0
          finishedAt: "2026-12-26T10:05:39Z"
          reason: Completed
          startedAt: "2026-12-26T10:05:39Z"
      volumeMounts:
      - mountPath: /cache
        name: cache
    hostIP: 10.200.0.1
    hostIPs:
    - ip: 10.200.0.1
    observedGeneration: 1
    phase: Succeeded
    podIP: 10.244.0.6
    podIPs:
    - ip: 10.244.0.6
    qosClass: BestEffort
    startTime: "2026-12-26T10:05:39Z"
kind: PodList
metadata:
  resourceVersion: "1512"
