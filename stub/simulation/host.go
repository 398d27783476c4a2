package simulation

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
)

// hostMagic ends a file that carries a Host. Before it come the Host as JSON, and that text's length in four bytes.
const hostMagic = "assay-simulated-host"

// Host is the devices of a machine that has no simulated plugin to describe them. It is appended to the copy of the
// stub that is that machine's vendor tool, so it reaches a container however the vendor's software brings the tool.
type Host struct {
	// Allocation has all devices of the machine.
	Allocation
	// Processes is what the tool prints of the devices that are held.
	Processes ToolOutput `json:"processes"`
	// ProcessArgs are the arguments that ask for Processes alone. With none, Processes follows the tool's usual output.
	ProcessArgs []string `json:"processArgs,omitempty"`
}

// AppendTo returns the stub's binary with the Host at its end.
func (h Host) AppendTo(stub []byte) []byte {
	text, _ := json.Marshal(h)
	length := binary.BigEndian.AppendUint32(nil, uint32(len(text)))
	return slices.Concat(stub, text, length, []byte(hostMagic))
}

// ReadHost returns the Host at the end of a file, or nil if the file is missing or carries none.
func ReadHost(path string) (*Host, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil //nolint:nilerr // a tool that cannot be read is not ours
	}
	defer file.Close()
	tail := make([]byte, 4+len(hostMagic))
	end, err := file.Seek(-int64(len(tail)), io.SeekEnd)
	if err == nil {
		_, err = io.ReadFull(file, tail)
	}
	if err != nil || string(tail[4:]) != hostMagic {
		return nil, nil //nolint:nilerr // nor is one that is too short
	}
	length := int64(binary.BigEndian.Uint32(tail))
	var host Host
	if err := json.NewDecoder(io.NewSectionReader(file, end-length, length)).Decode(&host); err != nil {
		return nil, fmt.Errorf("%s: expected simulated devices as JSON at its end: %w", path, err)
	}
	return &host, nil
}

// Output is what the vendor's tool prints for these arguments, given the activity of the device behind each file.
func (h Host) Output(args []string, activityOf func(file string) (Activity, error)) (string, error) {
	processes, err := h.output(h.Processes, activityOf, func(activity Activity) bool { return activity.Held })
	ownCommand := len(h.ProcessArgs) > 0
	if err != nil || ownCommand && slices.Equal(args, h.ProcessArgs) {
		return processes, err
	}
	devices, err := h.Allocation.Output(activityOf)
	if ownCommand {
		return devices, err
	}
	return devices + processes, err
}
