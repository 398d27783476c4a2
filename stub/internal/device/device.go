// Package device keeps the state of a simulated device in its file, which all containers with that device share.
//
// An engine holds a lock on the file while its model is loaded, and writes to it for each token. The kernel drops the
// lock however the engine ends, as a driver frees a process's memory. A pretend host has character devices,
// which keep nothing that is written to them, so there an engine sets the file's time instead.
package device

import (
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/assay-project/assay/stub/simulation"
)

// busyFor is how long a token counts as load.
const busyFor = 500 * time.Millisecond

// Held is the devices on which an engine has loaded its model.
type Held []*os.File

// Hold takes the devices of an allocation until Close, or the end of the process.
func Hold(allocation simulation.Allocation) (Held, error) {
	var held Held
	for _, device := range allocation.Devices {
		file, err := os.OpenFile(device.File, os.O_WRONLY, 0)
		if err != nil {
			held.Close()
			return nil, err
		}
		held = append(held, file)
		if err := syscall.Flock(int(file.Fd()), syscall.LOCK_SH); err != nil {
			held.Close()
			return nil, err
		}
	}
	return held, nil
}

// Work puts load on each device for a moment.
func (h Held) Work() {
	for _, file := range h {
		if _, err := file.WriteAt([]byte{1}, 0); err != nil {
			_ = unix.Futimes(int(file.Fd()), nil) // a failure shows as a device without load
		}
	}
}

// Close frees the devices.
func (h Held) Close() {
	for _, file := range h {
		_ = file.Close()
	}
}

// Read returns the activity of the device behind a file.
func Read(path string) (simulation.Activity, error) {
	file, err := os.Open(path)
	if err != nil {
		return simulation.Activity{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return simulation.Activity{}, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	held := errors.Is(err, syscall.EWOULDBLOCK)
	if err != nil && !held {
		return simulation.Activity{}, err
	}
	used := info.Size() > 0
	timeShowsWork := used || !info.Mode().IsRegular()
	busy := held && timeShowsWork && time.Since(info.ModTime()) < busyFor
	return simulation.Activity{Held: held, Used: used, Busy: busy}, nil
}
