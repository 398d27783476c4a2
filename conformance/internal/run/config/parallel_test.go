package config

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestCountsAndLimitsThatCannotWorkAreRefused(t *testing.T) {
	const top, server = "scale-to-zero", "http://localhost:8000"
	for want, options := range map[string]Options{
		"devices-per-replica is -1":      {DevicesPerReplica: -1},
		"devices-per-replica is 65":      {DevicesPerReplica: 65},
		"lab-devices is 1":               {Level: top, DevicesPerReplica: 2, LabDevices: 1},
		"needs at least 2 devices":       {Level: top, DevicesPerReplica: 1, Inject: "one-device"},
		"leave out -devices-per-replica": {Level: "runtime", Endpoint: server, DevicesPerReplica: 2},
		"simulated-limit is -1m":         {SimulatedLimit: -time.Minute},
		"simulated-limit is 3h":          {SimulatedLimit: 3 * time.Hour},
		"leave out -simulated-limit":     {Level: "runtime", Endpoint: server, SimulatedLimit: time.Minute},
	} {
		_, err := Parse(options, nil)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestAFaultBringsTheDevicesThatItNeeds(t *testing.T) {
	c, err := Parse(Options{Level: "scale-to-zero", Inject: "one-device"}, nil)
	NewWithT(t).Expect(c.DevicesPerReplica, err).To(Equal(2))
}
