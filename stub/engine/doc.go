// Package engine is a CPU-only fake of vLLM's OpenAI server. It can take on another family's flags, ports, routes and
// gauges.
//
// It acts as vLLM does where that can hurt: it aborts running requests when told to stop, closes idle
// connections after five seconds, and refuses a model that it does not serve. It says at /version and
// /v1/models that it is a stub, so nothing it does can pass for hardware evidence.
package engine
