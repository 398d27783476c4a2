//go:build !linux

package lab

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
)

// CheckHost returns why the lab cannot run on this host, or nil.
func CheckHost() error {
	return fmt.Errorf("the lab needs Linux namespaces, and this is %s; use a Linux machine, "+
		"or name a cluster such as Kind and simulate devices there: -context kind-kind -simulate", runtime.GOOS)
}

func startInNamespaces(*exec.Cmd) error { return CheckHost() }

// Up fails: the lab needs Linux.
func Up(context.Context, Config, string) (*Lab, error) { return nil, CheckHost() }

// Down fails: the lab needs Linux.
func Down(context.Context, string) (wasRunning bool, err error) { return false, CheckHost() }
