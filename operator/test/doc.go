// Package test holds the operator's specs and benchmarks. They install the chart with Helm on a real API server, and
// run the real program with the chart's arguments and rights, beside Kubernetes' own scheduler and controllers. There
// is no kubelet: a spec writes the pod status that one would.
package test
