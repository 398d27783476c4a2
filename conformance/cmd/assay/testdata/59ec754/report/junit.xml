<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="SIMULATED RUN: this is no hardware evidence. PASSED: runtime-tested on acme-a10">
  <testsuite name="SIMULATED RUN: this is no hardware evidence. PASSED: runtime-tested on acme-a10" tests="10" failures="0" errors="0" skipped="0" time="242.667" timestamp="2026-12-31T09:27:10">
    <properties>
      <property name="Hardware" value="no"></property>
      <property name="End to end" value="no"></property>
      <property name="Multi-replica" value="no"></property>
      <property name="Multi-device" value="no"></property>
      <property name="Lifecycle" value="not observed"></property>
      <property name="Run" value="cputztqs"></property>
      <property name="Started" value="2026-12-31 09:27:10 UTC"></property>
      <property name="Took" value="4m2s"></property>
      <property name="Implementation" value="assay"></property>
      <property name="Scaler mode" value="external-push"></property>
      <property name="Assay" value="dev"></property>
      <property name="time-to-first-token at concurrency 1" value="6.28 ms"></property>
      <property name="time-to-first-token at concurrency 2" value="10.7 ms"></property>
      <property name="time-between-tokens at concurrency 1" value="21.2 ms"></property>
      <property name="time-between-tokens at concurrency 2" value="21.3 ms"></property>
      <property name="tokens-per-second at concurrency 1" value="47.4 tokens/s"></property>
      <property name="tokens-per-second at concurrency 2" value="93.2 tokens/s"></property>
    </properties>
    <testcase name="rendering.workload" classname="assay.acme-a10.simulated" time="0.191">
      <system-out>as rendered, the backend names docker.io/vllm/vllm-openai:v0.25.1, with the profile&#39;s 5 arguments and its placement&#xA;evidence/rendered/runtime.yaml&#xA;evidence/rendered/service.yaml&#xA;evidence/rendered/children.yaml</system-out>
    </testcase>
    <testcase name="rendering.resources" classname="assay.acme-a10.simulated" time="0.109">
      <system-out>as rendered, the engine gets 1 nvidia.com/gpu, and the CPU and memory asked for&#xA;evidence/rendered/runtime.yaml&#xA;evidence/rendered/service.yaml&#xA;evidence/rendered/children.yaml</system-out>
    </testcase>
    <testcase name="rendering.mounts" classname="assay.acme-a10.simulated" time="0.105">
      <system-out>as rendered, the engine mounts /dev/shm, the cache (NodeLocalPVC) and 0 read-only driver paths&#xA;evidence/rendered/runtime.yaml&#xA;evidence/rendered/service.yaml&#xA;evidence/rendered/children.yaml</system-out>
    </testcase>
    <testcase name="rendering.probes" classname="assay.acme-a10.simulated" time="0.156">
      <system-out>as rendered, readiness is GET /health on port 8000, and the other probes are as asked&#xA;evidence/rendered/runtime.yaml&#xA;evidence/rendered/service.yaml&#xA;evidence/rendered/children.yaml</system-out>
    </testcase>
    <testcase name="runtime.inventory" classname="assay.acme-a10.simulated" time="9.186">
      <system-out>nvidia-smi shows 1 x NVIDIA A10, marked as simulated&#xA;evidence/counters/runtime.inventory-idle-nkp49.jsonl&#xA;evidence/manifests/engine-pod.yaml&#xA;evidence/inventory/runtime.inventory-engine.txt&#xA;evidence/pods/runtime.inventory/engine.yaml&#xA;evidence/pods/runtime.inventory/idle-nkp49.yaml&#xA;evidence/pods/runtime.inventory/idle-tvn4t.yaml</system-out>
    </testcase>
    <testcase name="runtime.serves" classname="assay.acme-a10.simulated" time="0.86">
      <system-out>the engine (stub) answered &#34;Paris is the simulated answer.&#34;&#xA;evidence/engine/runtime.serves.json&#xA;evidence/requests/runtime.serves.jsonl&#xA;evidence/pods/runtime.serves/engine.yaml</system-out>
    </testcase>
    <testcase name="runtime.streams" classname="assay.acme-a10.simulated" time="0.237">
      <system-out>the engine streamed &#34;Paris is the simulated answer.&#34; in 5 chunks, then &#34;stop&#34; and [DONE]&#xA;evidence/requests/runtime.streams.jsonl&#xA;evidence/pods/runtime.streams/engine.yaml</system-out>
    </testcase>
    <testcase name="runtime.on-device" classname="assay.acme-a10.simulated" time="1.731">
      <system-out>the device GPU-00000000-0000-0000-0000-000000000000 went from 1151 to 20725 MiB in use, with a load of up to 80%&#xA;evidence/counters/runtime.on-device-engine.jsonl&#xA;evidence/requests/runtime.on-device.jsonl&#xA;evidence/pods/runtime.on-device/engine.yaml</system-out>
    </testcase>
    <testcase name="extended.accuracy" classname="assay.acme-a10.simulated" time="2.15">
      <system-out>over 240 tokens, the mean distance is 0.000 (limit 0.04) and the largest is 0.000 (limit 0.3); the reference is &#34;assay-stub&#34;, recorded from &#34;assay-stub&#34; (sha256:4384b4ff6836)&#xA;evidence/accuracy/reference.json&#xA;evidence/accuracy/answers.json&#xA;evidence/accuracy/comparison.json&#xA;evidence/pods/extended.accuracy/engine.yaml</system-out>
    </testcase>
    <testcase name="claim" classname="assay.acme-a10.simulated" time="0">
      <system-out>PASSED: runtime-tested on acme-a10</system-out>
    </testcase>
  </testsuite>
</testsuites>
