package scaletozero

import (
	"testing"

	"github.com/assay-project/assay/devices/identity"
)

func TestOnlyDistinctDevicesAreRecordedAsPhysical(t *testing.T) {
	first := identity.Device{Node: "a", Boot: "host", ID: "0", Physical: "0"}
	for name, c := range map[string]struct {
		second   identity.Device
		distinct bool
	}{
		"another device":                {identity.Device{Node: "a", Boot: "host", ID: "1", Physical: "1"}, true},
		"another host":                  {identity.Device{Node: "b", Boot: "other", ID: "0", Physical: "0"}, true},
		"another node of the same host": {identity.Device{Node: "b", Boot: "host", ID: "0", Physical: "0"}, false},
		"a share of another device": {
			identity.Device{Node: "a", Boot: "host", ID: "1::0", Physical: "1", Sharing: "time-slicing"}, false,
		},
	} {
		for _, replica := range recorded(
			[]replica{{devices: []identity.Device{first}}, {devices: []identity.Device{c.second}}}) {
			if got := replica.Devices[0]; (got.Physical != "") != c.distinct {
				t.Errorf("%s: recorded %+v", name, got)
			}
		}
	}
}
