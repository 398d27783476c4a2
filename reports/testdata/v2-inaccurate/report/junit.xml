<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="PASSED: runtime-tested on ascend-910b3">
  <testsuite name="PASSED: runtime-tested on ascend-910b3" tests="10" failures="1" errors="0" skipped="0" time="95" timestamp="2026-01-15T09:30:00">
    <properties>
      <property name="Hardware" value="yes"></property>
      <property name="Device proof" value="load"></property>
      <property name="End to end" value="no"></property>
      <property name="Multi-replica" value="no"></property>
      <property name="Multi-device" value="no"></property>
      <property name="Lifecycle" value="not observed"></property>
      <property name="Run" value="storedv2"></property>
      <property name="Started" value="2026-01-15 09:30:00 UTC"></property>
      <property name="Took" value="95.0 s"></property>
      <property name="Implementation" value="assay"></property>
      <property name="Scaler mode" value="external-push"></property>
      <property name="Physical device" value="a made-up device (a test)"></property>
      <property name="Real engine" value="a made-up engine (a test)"></property>
      <property name="Assay" value="dev"></property>
    </properties>
    <testcase name="rendering.workload" classname="assay.ascend-910b3" time="0">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="rendering.resources" classname="assay.ascend-910b3" time="0.5">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="rendering.mounts" classname="assay.ascend-910b3" time="1">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="rendering.probes" classname="assay.ascend-910b3" time="1.5">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="runtime.inventory" classname="assay.ascend-910b3" time="2">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="runtime.serves" classname="assay.ascend-910b3" time="2.5">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="runtime.streams" classname="assay.ascend-910b3" time="3">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="runtime.on-device" classname="assay.ascend-910b3" time="3.5">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="extended.accuracy" classname="assay.ascend-910b3" time="0">
      <failure message="failed: a made-up difference">Seen: a made-up difference&#xA;Likely cause: The device computes other numbers than the reference did. That is usually a kernel, a lower precision or a quantization, or weights that differ from the reference&#39;s.</failure>
      <system-out>a made-up difference</system-out>
    </testcase>
    <testcase name="claim" classname="assay.ascend-910b3" time="0">
      <system-out>PASSED: runtime-tested on ascend-910b3</system-out>
    </testcase>
  </testsuite>
</testsuites>
