package main

import (
	"strconv"

	"github.com/assay-project/assay/stub/engine"
)

// devicesToUse is how many devices the engine works on; 0 means all.
func (p process) devicesToUse(args []string, config engine.Config) int {
	all, _ := strconv.ParseBool(p.getenv(engine.EnvAllDevices))
	switch {
	case config.Fault == engine.OneDevice:
		return 1
	case all:
		return 0
	}
	return config.Imitated().ParallelFlags().Parse(args).Devices()
}
