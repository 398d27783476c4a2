//go:build !linux

// Package socket makes the cautious guess where Linux would be asked about a TCP connection.
package socket

import (
	"net"
	"time"
)

// LimitSilence leaves the system's own limit.
func LimitSilence(*net.TCPConn, time.Duration) {}

// Unacknowledged assumes that what was written was received.
func Unacknowledged(*net.TCPConn) bool { return false }

// HungUp assumes that the peer is still there.
func HungUp(*net.TCPConn) bool { return false }
