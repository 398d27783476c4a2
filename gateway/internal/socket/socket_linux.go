// Package socket asks the kernel what only it knows of a TCP connection.
package socket

import (
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// LimitSilence fails a connection whose peer takes nothing of what was sent for so long. Linux would otherwise send it
// again for a quarter of an hour.
func LimitSilence(conn *net.TCPConn, limit time.Duration) {
	control(conn, func(fd int) {
		// A kernel without the option still serves.
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(limit.Milliseconds()))
	})
}

// Unacknowledged reports whether the peer has yet to acknowledge bytes that were written.
func Unacknowledged(conn *net.TCPConn) bool {
	var queued int
	control(conn, func(fd int) { queued, _ = unix.IoctlGetInt(fd, unix.SIOCOUTQ) }) // zero on failure
	return queued > 0
}

// HungUp reports whether the peer has closed its end, even if bytes from it are still unread.
func HungUp(conn *net.TCPConn) bool {
	var ready int
	control(conn, func(fd int) { ready, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}, 0) })
	return ready > 0
}

// control does nothing on a connection that has been closed.
func control(conn *net.TCPConn, use func(fd int)) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) })
	}
}
