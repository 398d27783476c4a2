apiVersion: batch/v1
items:
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      serving.noctaya.io/fills: 5c8735c5-1e6a-4c35-a24e-074bd658be90
      serving.noctaya.io/rendered: 8904de1c795ed306
    creationTimestamp: "2026-12-26T10:05:39Z"
    generation: 1
    labels:
      app.kubernetes.io/component: prewarm
      app.kubernetes.io/instance: model
      app.kubernetes.io/managed-by: assay-operator
    name: model-prewarm-73426b69
    namespace: assay-4uahgss6
    ownerReferences:
    - apiVersion: serving.noctaya.io/v1alpha1
      blockOwnerDeletion: false
      controller: true
      kind: LLMService
      name: model
      uid: 6e73529b-defa-4135-8e82-3b5350bdbda5
    resourceVersion: "536"
    uid: 196318ed-4a32-48a8-b4b0-d2f7135c4ea1
  spec:
    backoffLimit: 2
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 196318ed-4a32-48a8-b4b0-d2f7135c4ea1
    suspend: false
    template:
      metadata:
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
            value: '{"What is the capital of France? Answer in one word.":"Paris is
              the simulated answer."}'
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
        nodeSelector:
          accelerator: huawei-Ascend910
          assay.dev/simulated: "true"
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext:
          fsGroup: 65532
          fsGroupChangePolicy: OnRootMismatch
        terminationGracePeriodSeconds: 30
        tolerations:
        - key: huawei.com/Ascend910
          operator: Exists
        volumes:
        - name: cache
          persistentVolumeClaim:
            claimName: model-cache
  status:
    completionTime: "2026-12-26T10:05:42Z"
    conditions:
    - lastProbeTime: "2026-12-26T10:05:42Z"
      lastTransitionTime: "2026-12-26T10:05:42Z"
      message: Reached expected number of succeeded pods
      reason: CompletionsReached
      status: "True"
      type: SuccessCriteriaMet
    - lastProbeTime: "2026-12-26T10:05:42Z"
      lastTransitionTime: "2026-12-26T10:05:42Z"
      message: Reached expected number of succeeded pods
      reason: CompletionsReached
      status: "True"
      type: Complete
    ready: 0
    startTime: "2026-12-26T10:05:39Z"
    succeeded: 1
    terminating: 0
    uncountedTerminatedPods: {}
kind: JobList
metadata:
  resourceVersion: "1513"
