# An engine with MindIE's name, ports and switch for metrics. No such image exists.
extends: nvidia-a10
name: mindie-like
engine:
  owner: MindIE Server
  listen: {port: 1025}
  health: {paths: [/health], port: 1026}
  metrics:
    port: 1027
    enabledBy: [MIES_SERVICE_MONITOR_MODE=1]
    running: num_requests_running
    queueDepth: num_requests_waiting
  caches: [ENGINE_GRAPH_CACHE, ENGINE_KERNEL_CACHE]
