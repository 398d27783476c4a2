package servertest

import (
	"net"
	"testing"
)

func TestAServerCanHaveAReservedPortByName(t *testing.T) {
	listener, err := net.Listen("tcp", FreeAddress(t))
	must(t, err)
	must(t, listener.Close())
}
