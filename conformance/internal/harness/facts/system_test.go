package facts

import (
	"testing"
	"testing/fstest"
)

func TestAHostIsDescribedByItsFiles(t *testing.T) {
	system := systemAt(fstest.MapFS{
		"proc/sys/kernel/osrelease": {Data: []byte("5.10.0-60.oe2203.aarch64\n")},
		"usr/lib/os-release":        {Data: []byte("NAME=openEuler\nPRETTY_NAME=\"openEuler 22.03 (LTS)\"\nID=x\n")},
	})
	if system.OSImage != "openEuler 22.03 (LTS)" || system.KernelVersion != "5.10.0-60.oe2203.aarch64" {
		t.Errorf("got %+v", system)
	}
	if bare := systemAt(fstest.MapFS{}); bare.OSImage != "" || bare.KernelVersion != "" {
		t.Errorf("with no files, got %+v", bare)
	}
}
