<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="PASSED: scale-to-zero-verified on ascend-910b3">
  <testsuite name="PASSED: scale-to-zero-verified on ascend-910b3" tests="21" failures="0" errors="1" skipped="0" time="95" timestamp="2026-01-15T09:30:00">
    <properties>
      <property name="Hardware" value="yes"></property>
      <property name="Device proof" value="open-files"></property>
      <property name="End to end" value="yes"></property>
      <property name="Multi-replica" value="yes"></property>
      <property name="Multi-device" value="yes"></property>
      <property name="Lifecycle" value="0 → 1 → 2 → 0"></property>
      <property name="Run" value="open-files"></property>
      <property name="Started" value="2026-01-15 09:30:00 UTC"></property>
      <property name="Took" value="95.0 s"></property>
      <property name="Implementation" value="assay"></property>
      <property name="Scaler mode" value="external-push"></property>
      <property name="Integrations used" value="cache/pvc"></property>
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
    <testcase name="integrated.allocation" classname="assay.ascend-910b3" time="4">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="integrated.isolation" classname="assay.ascend-910b3" time="4.5">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="integrated.inference" classname="assay.ascend-910b3" time="5">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="scale.prewarm" classname="assay.ascend-910b3" time="5.5">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="scale.idle" classname="assay.ascend-910b3" time="6">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="scale.cold" classname="assay.ascend-910b3" time="6.5">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="scale.out" classname="assay.ascend-910b3" time="7">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="scale.release" classname="assay.ascend-910b3" time="7.5">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="scale.drain" classname="assay.ascend-910b3" time="8">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="scale.admission" classname="assay.ascend-910b3" time="8.5">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="scale.activation-failure" classname="assay.ascend-910b3" time="9">
      <system-out>a made-up result, for tests of the report format&#xA;evidence/logs/backend/qwen-0/engine.log</system-out>
    </testcase>
    <testcase name="extended.accuracy" classname="assay.ascend-910b3" time="0">
      <error message="error: a made-up error">Seen: a made-up error&#xA;Likely cause: The check could not look, so this says nothing of the device. Fix what its message names, and run it again.</error>
      <system-out>a made-up error</system-out>
    </testcase>
    <testcase name="claim" classname="assay.ascend-910b3" time="0">
      <system-out>PASSED: scale-to-zero-verified on ascend-910b3</system-out>
    </testcase>
  </testsuite>
</testsuites>
