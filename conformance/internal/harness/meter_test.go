package harness

import "testing"

func TestADeviceVouchesOnlyForItsOwnHost(t *testing.T) {
	for host, want := range map[string]bool{"localhost": true, "127.0.0.1": true, "::1": true, "gpu.example": false,
		"203.0.113.9": false, "": false} {
		if got := isThisHost(host); got != want {
			t.Errorf("isThisHost(%q) = %t", host, got)
		}
	}
}
