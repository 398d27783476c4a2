apiVersion: v2
name: assay
description: Scale-to-zero LLM serving, with hardware profiles
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [llm, vllm, keda, scale-to-zero]
