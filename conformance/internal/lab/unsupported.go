//go:build !linux

package lab

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
)

func checkHost() error {
	return fmt.Errorf("it needs Linux namespaces, and this is %s; use a Linux machine", runtime.GOOS)
}

func startInNamespaces(*exec.Cmd, []string) error { return checkHost() }

func newDisk(context.Context) (*disk, error) { return nil, checkHost() }

func removeEmptyDisks() {}

// Up fails: the lab needs Linux.
func Up(_ context.Context, config Config, _ string) (*Lab, error) { return nil, config.Check() }

// Down fails: the lab needs Linux.
func Down(context.Context, string) (wasRunning bool, err error) { return false, checkHost() }
