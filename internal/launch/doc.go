// Package launch says how to run assay-gateway on Kubernetes. Its functions are pure, and return the parts of the
// manifests that depend on the gateway's behaviour. The caller adds names, labels, owners and pull secrets.
//
// # The gateway, for a service N
//
//   - ServiceAccount, Role and RoleBinding, with [Rules]. Create them before the Deployment.
//   - Deployment N-gateway, with [Serve.PodSpec] and [Strategy].
//   - Client Service N with [ClientServicePort], and Service N-scaler with [ScalerServicePort]. Both are ordinary
//     ClusterIP Services that select the gateway's pods.
//   - ScaledObject N, with one trigger from [Serve.PushTrigger] or [Serve.PollTrigger], pollingInterval
//     [PollingIntervalSeconds], and both cooldownPeriod and the HPA's scale-down window set to the stabilization
//     time. It needs no fallback, initialCooldownPeriod or useCachedMetrics: the gateway keeps demand up while a pod
//     loads, and lets it fall when the activation timeout has passed.
//
// Replicas find each other in the EndpointSlices of Service N and talk on [wire.PeerPort], so peers need no Service.
//
// # The backend
//
//   - Service N-backend selects the backend's pods (and no prewarm pod) and has exactly one port, which targets the
//     engine. The gateway reads its EndpointSlices and dials pods; it never uses the cluster IP.
//   - [Drain.Apply] adds the drain sidecar, the engine's preStop hook and the grace period to the pod.
//   - The gateway sets controller.kubernetes.io/pod-deletion-cost on backend pods, so that scale-in takes the idlest.
//     Nobody else should set or remove that annotation.
//
// No Service sets publishNotReadyAddresses: EndpointSlices list starting and terminating pods without it.
//
// A NetworkPolicy must let gateways reach the API server, each other on [wire.PeerPort], and backends on the engine's
// port and [wire.DrainPort].
package launch
