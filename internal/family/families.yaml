# The built-in families, by the name that a runtime's spec.family gives. family.go explains the fields.

vllm:
  owner: vllm
  version: {path: /version}
  listen: {port: 8000}
  health: {paths: [/health]}
  metrics:
    path: /metrics
    running: vllm:num_requests_running
    queueDepth: vllm:num_requests_waiting
    kvCacheUtil: vllm:kv_cache_usage_perc
    ttft: vllm:time_to_first_token_seconds
  flags: {model: [--model], contextLength: [--max-model-len]}
  parallelism:
    tensor: [--tensor-parallel-size, -tp]
    pipeline: [--pipeline-parallel-size, -pp]
    data: [--data-parallel-size, -dp]
  caches: [VLLM_CACHE_ROOT, TRITON_CACHE_DIR, TORCHINDUCTOR_CACHE_DIR]
  modelScope: VLLM_USE_MODELSCOPE

sglang:
  owner: sglang
  # Older releases lack this route.
  version: {path: /server_info, optional: true}
  listen: {host: 127.0.0.1, port: 30000}
  # /ready generates no token, as the others do, but only recent releases have it.
  health: {paths: [/health, /health_generate, /ready]}
  metrics:
    enabledBy: [--enable-metrics]
    running: sglang:num_running_reqs
    queueDepth: sglang:num_queue_reqs
    kvCacheUtil: sglang:token_usage
    ttft: sglang:time_to_first_token_seconds
  flags: {model: [--model-path, --model], contextLength: [--context-length]}
  parallelism:
    tensor: [--tensor-parallel-size, --tp-size, --tp]
    pipeline: [--pipeline-parallel-size, --pp-size]
    data: [--data-parallel-size, --dp-size]
  caches: [SGLANG_CACHE_DIR, TRITON_CACHE_DIR, TORCHINDUCTOR_CACHE_DIR]
  modelScope: SGLANG_USE_MODELSCOPE

llama.cpp:
  owner: llamacpp
  # The program keeps to 127.0.0.1, but its makers' image tells it to take every address.
  listen: {port: 8080}
  health: {paths: [/health, /v1/health]}
  metrics:
    enabledBy: [--metrics, LLAMA_ARG_ENDPOINT_METRICS=1, LLAMA_ARG_ENDPOINT_METRICS=true]
    running: llamacpp:requests_processing
    queueDepth: llamacpp:requests_deferred
  flags: {model: [--model, -m], contextLength: [--ctx-size, -c]}
