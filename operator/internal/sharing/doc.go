// Package sharing decides which backends give up their devices when services wait for one. It knows nothing of
// Kubernetes: [Ledger.Decide] takes a description of the cluster, and returns what to do.
//
// It answers two questions, each in a file of its own.
//
// Who gets which room (decide.go)? Room that was freed for a pod is that pod's. All other room goes to the waiting
// pods in turn, the room that is free now first. Nothing is ever kept free in the hope of more.
//
// Who must make room (release.go)? If no room is on its way, the fewest backends that make it are released. How soon a
// backend can be released follows from what it costs to load it again.
package sharing
