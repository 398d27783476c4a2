<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="SIMULATED RUN: this is no hardware evidence. PASSED: scale-to-zero-verified on ascend-910b3">
  <testsuite name="SIMULATED RUN: this is no hardware evidence. PASSED: scale-to-zero-verified on ascend-910b3" tests="18" failures="0" errors="0" skipped="0" time="105.613" timestamp="2026-12-26T10:05:26">
    <properties>
      <property name="Hardware" value="no"></property>
      <property name="End to end" value="no"></property>
      <property name="Multi-replica" value="yes"></property>
      <property name="Multi-device" value="no"></property>
      <property name="Lifecycle" value="0 → 1 → 2 → 0"></property>
      <property name="Run" value="4uahgss6"></property>
      <property name="Started" value="2026-12-26 10:05:26 UTC"></property>
      <property name="Took" value="105.6 s"></property>
      <property name="Implementation" value="assay"></property>
      <property name="Scaler mode" value="external-push"></property>
      <property name="Integrations used" value="scaler/external-push, cache/NodeLocalPVC"></property>
      <property name="Assay" value="dev"></property>
    </properties>
    <testcase name="rendering.workload" classname="assay.ascend-910b3.simulated" time="0.313">
      <system-out>as rendered, the backend names quay.io/ascend/vllm-ascend:v0.21.0rc1, with the profile&#39;s 6 arguments and its placement; in the cluster, the backend follows its manifests too&#xA;evidence/rendered/runtime.yaml&#xA;evidence/rendered/service.yaml&#xA;evidence/rendered/children.yaml&#xA;evidence/manifests/model/runtime.yaml&#xA;evidence/manifests/model/service.yaml&#xA;evidence/rendered/backend-in-cluster.yaml</system-out>
    </testcase>
    <testcase name="rendering.resources" classname="assay.ascend-910b3.simulated" time="0.054">
      <system-out>as rendered, the engine gets 1 huawei.com/Ascend910, and the CPU and memory asked for; in the cluster, the backend follows its manifests too&#xA;evidence/rendered/runtime.yaml&#xA;evidence/rendered/service.yaml&#xA;evidence/rendered/children.yaml&#xA;evidence/rendered/backend-in-cluster.yaml</system-out>
    </testcase>
    <testcase name="rendering.mounts" classname="assay.ascend-910b3.simulated" time="0.047">
      <system-out>as rendered, the engine mounts /dev/shm, the cache (NodeLocalPVC) and 4 read-only driver paths; in the cluster, the backend follows its manifests too&#xA;evidence/rendered/runtime.yaml&#xA;evidence/rendered/service.yaml&#xA;evidence/rendered/children.yaml&#xA;evidence/rendered/backend-in-cluster.yaml</system-out>
    </testcase>
    <testcase name="rendering.probes" classname="assay.ascend-910b3.simulated" time="0.045">
      <system-out>as rendered, readiness is GET /health on port 8000, and the other probes are as asked; in the cluster, the backend follows its manifests too&#xA;evidence/rendered/runtime.yaml&#xA;evidence/rendered/service.yaml&#xA;evidence/rendered/children.yaml&#xA;evidence/rendered/backend-in-cluster.yaml</system-out>
    </testcase>
    <testcase name="runtime.inventory" classname="assay.ascend-910b3.simulated" time="1.052">
      <system-out>npu-smi shows 1 x 910B3, marked as simulated&#xA;evidence/manifests/engine-pod.yaml&#xA;evidence/inventory/engine.txt</system-out>
    </testcase>
    <testcase name="runtime.serves" classname="assay.ascend-910b3.simulated" time="1.13">
      <system-out>the engine (stub) answered &#34;Paris is the simulated answer.&#34;&#xA;evidence/engine/runtime.serves.json&#xA;evidence/requests/runtime.serves.jsonl</system-out>
    </testcase>
    <testcase name="runtime.streams" classname="assay.ascend-910b3.simulated" time="0.106">
      <system-out>the engine streamed &#34;Paris is the simulated answer.&#34; in 5 chunks, then &#34;stop&#34; and [DONE]&#xA;evidence/requests/runtime.streams.jsonl</system-out>
    </testcase>
    <testcase name="integrated.allocation" classname="assay.ascend-910b3.simulated" time="3.948">
      <system-out>lab advertises 2 huawei.com/Ascend910, and the backend was given [Ascend910-1 on lab]&#xA;evidence/cache/after-prewarm.txt&#xA;evidence/requests/integrated.allocation.jsonl&#xA;evidence/capacity/allocated.json&#xA;evidence/inventory/model-56b899bfd7-87wfp.txt&#xA;evidence/devices/model-56b899bfd7-87wfp.json</system-out>
    </testcase>
    <testcase name="integrated.inference" classname="assay.ascend-910b3.simulated" time="0.315">
      <system-out>the gateway gave &#34;Paris is the simulated answer.&#34;, as JSON and as a complete stream&#xA;evidence/requests/integrated.inference.jsonl&#xA;evidence/engine/integrated.inference.json&#xA;evidence/status/model/integrated.inference.yaml&#xA;evidence/metrics/integrated.inference-model-gateway.txt</system-out>
    </testcase>
    <testcase name="scale.prewarm" classname="assay.ascend-910b3.simulated" time="0.922">
      <system-out>a Job with no accelerator fetched 2097152 bytes of weights, and later starts left them unchanged&#xA;evidence/requests/scale.prewarm.jsonl&#xA;evidence/cache/after-starts.txt</system-out>
    </testcase>
    <testcase name="scale.idle" classname="assay.ascend-910b3.simulated" time="10.207">
      <system-out>the backend had no pod for 4s, while the gateway answered its health, queue and metrics routes&#xA;evidence/capacity/idle.json&#xA;evidence/status/model/scale.idle.yaml&#xA;evidence/metrics/scale.idle-model-gateway.txt</system-out>
    </testcase>
    <testcase name="scale.cold" classname="assay.ascend-910b3.simulated" time="2.624">
      <system-out>a cold request started the pod model-56b899bfd7-q9wlp, and got its first token after 1.53s; the stream was complete: &#34;Paris is the simulated answer.&#34;&#xA;evidence/requests/scale.cold.jsonl</system-out>
    </testcase>
    <testcase name="scale.out" classname="assay.ascend-910b3.simulated" time="16.622">
      <system-out>2 of at most 2 replicas served at once, on [Ascend910-1 on lab Ascend910-0 on lab]; all 8 streams were sound&#xA;evidence/requests/scale.out.jsonl&#xA;evidence/metrics/scale.out-model-56b899bfd7-lndl4.txt&#xA;evidence/metrics/scale.out-model-56b899bfd7-q9wlp.txt&#xA;evidence/capacity/peak.json&#xA;evidence/status/model/scale.out.yaml&#xA;evidence/metrics/scale.out-model-gateway.txt&#xA;evidence/inventory/model-56b899bfd7-lndl4.txt&#xA;evidence/devices/model-56b899bfd7-lndl4.json&#xA;evidence/inventory/model-56b899bfd7-q9wlp.txt&#xA;evidence/devices/model-56b899bfd7-q9wlp.json</system-out>
    </testcase>
    <testcase name="scale.release" classname="assay.ascend-910b3.simulated" time="10.376">
      <system-out>the backend&#39;s pods were gone 6.41s after a warm request, and [Ascend910-1 on lab Ascend910-0 on lab] could be allocated again&#xA;evidence/inventory/model-56b899bfd7-lndl4.txt&#xA;evidence/devices/model-56b899bfd7-lndl4.json&#xA;evidence/requests/scale.release.jsonl&#xA;evidence/inventory/model-56b899bfd7-q9wlp.txt&#xA;evidence/devices/model-56b899bfd7-q9wlp.json&#xA;evidence/capacity/after.json&#xA;evidence/status/model/scale.release.yaml&#xA;evidence/metrics/scale.release-model-gateway.txt&#xA;evidence/inventory/reallocation-ltkx6.txt&#xA;evidence/devices/reallocation-ltkx6.json</system-out>
    </testcase>
    <testcase name="scale.drain" classname="assay.ascend-910b3.simulated" time="12.027">
      <system-out>a stream of 400 chunks went on for 6.13s into the termination of model-56b899bfd7-jwnmp, and was complete&#xA;evidence/requests/scale.drain.jsonl&#xA;evidence/metrics/scale.drain-model-56b899bfd7-jwnmp.txt</system-out>
    </testcase>
    <testcase name="scale.admission" classname="assay.ascend-910b3.simulated" time="3.537">
      <system-out>with 3 requests held, the next got 429; in reject mode a cold request got 503 and woke the backend; both had Retry-After and show in the metrics&#xA;evidence/manifests/keepalive/runtime.yaml&#xA;evidence/manifests/keepalive/service.yaml&#xA;evidence/manifests/reject/runtime.yaml&#xA;evidence/manifests/reject/service.yaml&#xA;evidence/requests/scale.admission.jsonl&#xA;evidence/status/reject/scale.admission.yaml&#xA;evidence/metrics/scale.admission-reject-gateway.txt&#xA;evidence/status/keepalive/scale.admission.yaml&#xA;evidence/metrics/scale.admission-keepalive-gateway.txt</system-out>
    </testcase>
    <testcase name="scale.activation-failure" classname="assay.ascend-910b3.simulated" time="26.81">
      <system-out>with an image that cannot be pulled, a request got 503 after 15.2s and a stream an error; the status said ImagePullFailed; demand and replicas fell to zero&#xA;evidence/manifests/broken/runtime.yaml&#xA;evidence/manifests/broken/service.yaml&#xA;evidence/status/broken/failing.yaml&#xA;evidence/requests/scale.activation-failure.jsonl&#xA;evidence/status/broken/scale.activation-failure.yaml&#xA;evidence/metrics/scale.activation-failure-broken-gateway.txt</system-out>
    </testcase>
    <testcase name="claim" classname="assay.ascend-910b3.simulated" time="0">
      <system-out>PASSED: scale-to-zero-verified on ascend-910b3</system-out>
    </testcase>
  </testsuite>
</testsuites>
