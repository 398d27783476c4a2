apiVersion: v1
items:
- apiVersion: v1
  kind: Service
  metadata:
    annotations:
      serving.noctaya.io/rendered: a5106fa93b335f3a
    creationTimestamp: "2026-12-26T10:05:39Z"
    labels:
      app.kubernetes.io/component: gateway
      app.kubernetes.io/instance: model
      app.kubernetes.io/managed-by: assay-operator
    name: model
    namespace: assay-4uahgss6
    ownerReferences:
    - apiVersion: serving.noctaya.io/v1alpha1
      blockOwnerDeletion: false
      controller: true
      kind: LLMService
      name: model
      uid: 6e73529b-defa-4135-8e82-3b5350bdbda5
    resourceVersion: "450"
    uid: a72a8d63-4a0f-458c-9085-520853695878
  spec:
    clusterIP: 10.96.66.162
    clusterIPs:
    - 10.96.66.162
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    ipFamilyPolicy: SingleStack
    ports:
    - name: http
      port: 80
      protocol: TCP
      targetPort: 8080
    selector:
      serving.noctaya.io/gateway: model
    sessionAffinity: None
    type: ClusterIP
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    annotations:
      prometheus.io/path: /metrics
      prometheus.io/port: "8000"
      prometheus.io/scrape: "true"
      serving.noctaya.io/metric-kv-cache-util: vllm:kv_cache_usage_perc
      serving.noctaya.io/metric-queue-depth: vllm:num_requests_waiting
      serving.noctaya.io/metric-running: vllm:num_requests_running
      serving.noctaya.io/metric-ttft: vllm:time_to_first_token_seconds
      serving.noctaya.io/rendered: 05d3f3f34c8f13df
    creationTimestamp: "2026-12-26T10:05:39Z"
    labels:
      app.kubernetes.io/component: backend
      app.kubernetes.io/instance: model
      app.kubernetes.io/managed-by: assay-operator
    name: model-backend
    namespace: assay-4uahgss6
    ownerReferences:
    - apiVersion: serving.noctaya.io/v1alpha1
      blockOwnerDeletion: false
      controller: true
      kind: LLMService
      name: model
      uid: 6e73529b-defa-4135-8e82-3b5350bdbda5
    resourceVersion: "446"
    uid: 61939566-e9a4-4d6b-b81a-5a41bc627bb8
  spec:
    clusterIP: 10.96.118.74
    clusterIPs:
    - 10.96.118.74
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    ipFamilyPolicy: SingleStack
    ports:
    - name: http
      port: 8000
      protocol: TCP
      targetPort: http
    selector:
      app.kubernetes.io/component: backend
      serving.noctaya.io/llmservice: model
    sessionAffinity: None
    type: ClusterIP
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    annotations:
      serving.noctaya.io/rendered: e4b6332828f2c3d2
    creationTimestamp: "2026-12-26T10:05:39Z"
    labels:
      app.kubernetes.io/component: gateway
      app.kubernetes.io/instance: model
      app.kubernetes.io/managed-by: assay-operator
    name: model-scaler
    namespace: assay-4uahgss6
    ownerReferences:
    - apiVersion: serving.noctaya.io/v1alpha1
      blockOwnerDeletion: false
      controller: true
      kind: LLMService
      name: model
      uid: 6e73529b-defa-4135-8e82-3b5350bdbda5
    resourceVersion: "454"
    uid: 90f25386-281c-430d-992a-c5a9e26cbd81
  spec:
    clusterIP: 10.96.224.104
    clusterIPs:
    - 10.96.224.104
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    ipFamilyPolicy: SingleStack
    ports:
    - name: grpc
      port: 9090
      protocol: TCP
      targetPort: 9090
    selector:
      serving.noctaya.io/gateway: model
    sessionAffinity: None
    type: ClusterIP
  status:
    loadBalancer: {}
kind: ServiceList
metadata:
  resourceVersion: "1513"
