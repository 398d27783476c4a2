// Package extended checks behaviour beyond the levels, from outside. Its results never change the level, but a run
// in which one goes wrong does not pass. It restarts the operator and KEDA, so it disturbs other users of the cluster.
package extended
