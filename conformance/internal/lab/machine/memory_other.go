//go:build !linux

package machine

// totalMemory is of no use where no lab runs.
func totalMemory() int64 { return 0 }
