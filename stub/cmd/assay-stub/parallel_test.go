package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-project/assay/stub/engine"
	"github.com/assay-project/assay/stub/simulation"
)

func TestTheEngineTakesAsManyDevicesAsItsFlagsSay(t *testing.T) {
	var allocation simulation.Allocation
	for _, name := range []string{"a", "b", "c", "d"} {
		file := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(file, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		allocation.Devices = append(allocation.Devices, simulation.Allocated{File: file})
	}
	devices, _ := json.Marshal(allocation)
	for _, c := range []struct {
		args, all string
		fault     engine.Fault
		// want is 0 if the engine must not start.
		want int
	}{
		{args: "org/m", want: 1},
		{args: "org/m --tensor-parallel-size=2", want: 2},
		{args: "org/m -tp 2 --pipeline_parallel_size 2", want: 4},
		{args: "org/m -tp 8", want: 0},
		{args: "org/m", all: "true", want: 4},
		{args: "org/m -tp 4", fault: engine.OneDevice, want: 1},
	} {
		e := env{simulation.EnvDevices: string(devices), engine.EnvAllDevices: c.all}
		p := process{getenv: func(name string) string { return e[name] }}
		held, err := p.holdDevices(p.devicesToUse(strings.Fields(c.args), engine.Config{Fault: c.fault}))
		if len(held) != c.want || (err != nil) != (c.want == 0) {
			t.Errorf("%+v: holds %d devices, with the error %v", c, len(held), err)
		}
		held.Close()
	}
}
