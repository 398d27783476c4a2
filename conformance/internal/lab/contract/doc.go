// Package contract holds the tests that keep the stub true, and that run the operator's commands with the real hub
// clients. The engines run as processes on loopback, with no lab. The build tag vllm adds vLLM.
package contract
