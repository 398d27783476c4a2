package gate

import (
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
)

func TestAPolicyTellsOneDeviceFromSeveral(t *testing.T) {
	key := sample.Key(t)
	requiring := func(count string) (*Policy, error) {
		device := "{name: ascend-910b3, level: runtime, devicesPerReplica: " + count + "}"
		return parsePolicy([]byte("keys: [k]\ndevices: [" + device + "]"))
	}
	unshown := sample.Spanning()
	unshown.Observations.DeviceReadings = nil
	one, two := sample.Folder(t, sample.Hardware(), key), sample.Folder(t, sample.Spanning(), key)
	for _, c := range []struct{ count, dir, unmet string }{
		{"2", two, ""},
		{"1", one, ""},
		{"2", one, "devicesPerReplica"},
		{"1", two, "devicesPerReplica"},
		{"2", sample.Folder(t, unshown, key), "hardware devicesPerReplica"},
	} {
		policy, err := requiring(c.count)
		sample.Must(t, err)
		policy.Keys = []string{key.PublicPath()}
		wantUnmet(t, policy, []string{c.dir}, c.unmet)
	}
	for count, want := range map[string]string{
		"0": "1 or more", "-2": "1 or more", "1.5": "whole number", "two": "whole number",
	} {
		_, err := requiring(count)
		sample.WantError(t, err, want)
	}
}
