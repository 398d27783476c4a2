package servertest

import (
	"net"
	"strconv"
	"testing"
)

// FreeAddress returns 127.0.0.1 with a port from ReservePort.
func FreeAddress(t testing.TB) string {
	t.Helper()
	port, err := ReservePort()
	must(t, err)
	return "127.0.0.1:" + strconv.Itoa(port)
}

// ReservePort returns a port of 127.0.0.1 for a program that is about to be started.
//
// A port that was merely free a moment ago can go to another test first. This one is left in TCP's state TIME_WAIT.
// For about a minute the kernel then gives it to nobody who asks for any port, while a server that names it and sets
// SO_REUSEADDR, as every Go program does, can have it.
func ReservePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return 0, err
	}
	defer client.Close()
	server, err := listener.Accept()
	if err != nil {
		return 0, err
	}
	// The side that closes first is the one that waits.
	return listener.Addr().(*net.TCPAddr).Port, server.Close()
}
