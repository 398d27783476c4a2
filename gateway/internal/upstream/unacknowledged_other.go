//go:build !linux

package upstream

import "net"

// unacknowledged cannot tell here, so a request that was written counts as received.
func unacknowledged(*net.TCPConn) bool { return false }
