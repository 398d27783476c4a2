package upstream

import (
	"net"

	"golang.org/x/sys/unix"
)

// unacknowledged reports whether the peer has yet to acknowledge bytes written to the socket.
func unacknowledged(socket *net.TCPConn) bool {
	raw, err := socket.SyscallConn()
	if err != nil {
		return false
	}
	var queued int
	_ = raw.Control(func(fd uintptr) { queued, _ = unix.IoctlGetInt(int(fd), unix.SIOCOUTQ) }) // zero on failure
	return queued > 0
}
